import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Loads a provider and sets up its connection factory, which JMS leaves to each provider. */
final class Factories {
  private static final String SYSTEM = "system.";
  private static final Map<String, ClassLoader> loaders = new HashMap<>();

  private Factories() {}

  static synchronized ClassLoader loader(String classPath) throws IOException {
    if (!loaders.containsKey(classPath)) {
      List<URL> urls = new ArrayList<>();
      for (String entry : classPath.split(":")) urls.add(new File(entry).toURI().toURL());
      loaders.put(classPath, new URLClassLoader(urls.toArray(new URL[0])));
    }
    return loaders.get(classPath);
  }

  /**
   * Applies the preset, then the URL, then the user's file, so that each overrides the one before. A
   * setting of the preset that has no value is only read back into {@code inForce}, as all are.
   */
  static Object create(ClassLoader loader, Map<String, String> config, Map<String, String> preset,
      Map<String, String> inForce) throws Exception {
    Map<String, String> users = read(config.get("settings"));
    // A provider may read system properties as early as when its classes load.
    for (Map<String, String> settings : List.of(preset, users)) {
      settings.forEach((name, value) -> {
        if (name.startsWith(SYSTEM) && !value.isEmpty()) {
          System.setProperty(name.substring(SYSTEM.length()), value);
        }
      });
    }
    Class<?> type = Class.forName(config.get("factory"), true, loader);
    String url = config.get("url");
    String urlSetting = config.get("url_setting");
    Object factory = url != null && urlSetting == null
        ? type.getConstructor(String.class).newInstance(url)
        : type.getConstructor().newInstance();
    apply(factory, preset);
    if (urlSetting != null) set(factory, urlSetting, url);
    apply(factory, users);

    users.forEach((name, value) -> inForce.put(name, shown(name, value)));
    for (String name : preset.keySet()) inForce.put(name, shown(name, String.valueOf(get(factory, name))));
    return factory;
  }

  private static Map<String, String> read(String file) throws IOException {
    Properties properties = new Properties();
    if (file != null) {
      try (Reader reader = Files.newBufferedReader(Path.of(file))) {
        properties.load(reader);
      }
    }
    Map<String, String> settings = new TreeMap<>();
    for (String name : properties.stringPropertyNames()) settings.put(name, properties.getProperty(name));
    return settings;
  }

  /** Any text could hold a secret, so results get only numbers and switches. */
  private static String shown(String name, String value) {
    boolean plain = value.matches("-?[0-9]+|true|false|null")
        && !name.matches("(?i).*(pass|secret|token|key).*");
    return !plain ? "***" : value.equals("null") ? "default" : value;
  }

  private static void apply(Object factory, Map<String, String> settings) throws Exception {
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      if (!setting.getKey().startsWith(SYSTEM) && !setting.getValue().isEmpty()) {
        set(factory, setting.getKey(), setting.getValue());
      }
    }
  }

  /** Sets a bean property, which may be nested, or else calls setProperty. */
  private static void set(Object bean, String name, String value) throws Exception {
    String[] path = name.split("\\.", 2);
    Method getter = method(bean, "get" + path[0]);
    if (path.length == 2 && getter != null) {
      set(getter.invoke(bean), path[1], value);
      return;
    }
    for (Class<?> type : List.of(String.class, boolean.class, int.class, long.class)) {
      Method setter = method(bean, "set" + name, type);
      if (setter != null) {
        setter.invoke(bean, parse(name, value, type));
        return;
      }
    }
    Method general = method(bean, "setProperty", String.class, String.class);
    if (general == null) {
      throw new IllegalArgumentException(bean.getClass().getName() + " has no setting " + name);
    }
    general.invoke(bean, name, value);
  }

  private static Object get(Object bean, String name) throws Exception {
    if (name.startsWith(SYSTEM)) return System.getProperty(name.substring(SYSTEM.length()));
    String[] path = name.split("\\.", 2);
    for (String verb : List.of("get", "is")) {
      Method getter = method(bean, verb + path[0]);
      if (getter != null) return path.length == 1 ? getter.invoke(bean) : get(getter.invoke(bean), path[1]);
    }
    return method(bean, "getProperty", String.class).invoke(bean, name);
  }

  private static Object parse(String name, String value, Class<?> type) {
    if (type == String.class) return value;
    if (!value.matches(type == boolean.class ? "true|false" : "-?[0-9]+")) {
      throw new IllegalArgumentException("the setting " + name + " must be of type " + type);
    }
    if (type == boolean.class) return Boolean.valueOf(value);
    if (type == int.class) return Integer.valueOf(value);
    return Long.valueOf(value);
  }

  /** Returns null if there is no such method, in any letter case. */
  private static Method method(Object target, String name, Class<?>... parameters) {
    for (Method method : target.getClass().getMethods()) {
      if (method.getName().equalsIgnoreCase(name)
          && List.of(method.getParameterTypes()).equals(List.of(parameters))) {
        return method;
      }
    }
    return null;
  }
}
