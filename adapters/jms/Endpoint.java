import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/**
 * Opens and closes a session with one producer or consumer. It uses reflection, so that it serves both
 * javax.jms and jakarta.jms. Messages do not pass through it: endpoint.cpp calls the provider.
 */
final class Endpoint implements InvocationHandler {
  private static final int NON_PERSISTENT = 1;
  private static final int PERSISTENT = 2;
  private static final int AUTO_ACKNOWLEDGE = 1;
  private static final int DUPS_OK_ACKNOWLEDGE = 3;
  private static final int HANDSHAKE_MILLISECONDS = 1000;
  /** Those that have a connection. Endpoints whose "connection" has the same name share it. */
  private static final List<Endpoint> connected = new CopyOnWriteArrayList<>();

  private final Map<String, String> config;
  private final Map<String, String> inForce = new TreeMap<>();
  private ClassLoader loader;
  private String apiPackage;
  /** The C++ object that takes callbacks, or 0 once it is going away. */
  private long owner;
  private Object connection;
  private Object destination;
  private Object session;
  /** The MessageProducer or MessageConsumer. */
  private Object link;
  private String subscription;

  private static native void onMessage(long owner, Object message);

  private static native void onFailure(long owner, String cause);

  Endpoint(byte[] config, long owner) {
    this.config = unpack(config);
    this.owner = owner;
  }

  void connect(byte[] preset) throws Exception {
    loader = Factories.loader(config.get("class_path"));
    Thread.currentThread().setContextClassLoader(loader);
    Object factory = Factories.create(loader, config, unpack(preset), inForce);
    apiPackage = apiOf(factory);
    inForce.put("api", apiPackage);
    inForce.put("java", System.getProperty("java.version"));

    try {
      open(factory);
    } catch (InvocationTargetException failure) {
      if (explain(failure).contains("SocketException")) shakeHands(config.getOrDefault("url", ""));
      throw failure;
    }
  }

  /** ActiveMQ 5.17 often reports a refused certificate as a closed socket. This throws the cause. */
  private static void shakeHands(String url) throws IOException {
    if (!url.startsWith("ssl://")) return;
    URI broker = URI.create(url);
    try (SSLSocket socket = (SSLSocket) SSLSocketFactory.getDefault().createSocket()) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
      socket.setSoTimeout(HANDSHAKE_MILLISECONDS);
      socket.connect(new InetSocketAddress(broker.getHost(), broker.getPort()), HANDSHAKE_MILLISECONDS);
      socket.startHandshake();
    }
  }

  private void open(Object factory) throws Exception {
    String name = config.get("connection");
    for (Endpoint other : connected) {
      if (name != null && other.is("connection", name)) connection = other.connection;
    }
    if (connection == null) logIn(factory);
    connected.add(this);
    int acknowledge = is("acknowledge", "auto") ? AUTO_ACKNOWLEDGE : DUPS_OK_ACKNOWLEDGE;
    session = call(connection, "Connection.createSession", false, acknowledge);
    String create = is("destination", "queue") ? "Session.createQueue" : "Session.createTopic";
    destination = call(session, create, config.get("name"));

    Object about = call(connection, "Connection.getMetaData");
    inForce.put("client", call(about, "ConnectionMetaData.getJMSProviderName") + " "
        + call(about, "ConnectionMetaData.getProviderVersion"));
  }

  private void logIn(Object factory) throws Exception {
    connection = config.containsKey("user")
        ? call(factory, "ConnectionFactory.createConnection", config.get("user"),
            config.getOrDefault("password", ""))
        : call(factory, "ConnectionFactory.createConnection");
    if (config.containsKey("client_id")) call(connection, "Connection.setClientID", config.get("client_id"));
    call(connection, "Connection.setExceptionListener", listener("ExceptionListener"));
  }

  void produce() throws Exception {
    link = call(session, "Session.createProducer", destination);
    call(link, "MessageProducer.setDeliveryMode", is("persistent", "true") ? PERSISTENT : NON_PERSISTENT);
    call(link, "MessageProducer.setDisableMessageID", is("message_ids", "false"));
    call(link, "MessageProducer.setDisableMessageTimestamp", is("timestamps", "false"));
  }

  void consume() throws Exception {
    if (is("users_queue", "true")) requireEmpty();
    if (is("durable_subscription", "true")) {
      link = call(session, "Session.createDurableSubscriber", destination, config.get("name"));
      subscription = config.get("name");
    } else {
      link = call(session, "Session.createConsumer", destination);
    }
  }

  /** A consumer would use up the messages that are there. */
  private void requireEmpty() throws Exception {
    start();
    Object browser = call(session, "Session.createBrowser", destination);
    boolean used = ((Enumeration<?>) call(browser, "QueueBrowser.getEnumeration")).hasMoreElements();
    call(browser, "QueueBrowser.close");
    call(connection, "Connection.stop");
    if (used) throw new IllegalStateException("the queue is not empty");
  }

  void listen() throws Exception {
    call(link, "MessageConsumer.setMessageListener", listener("MessageListener"));
  }

  void start() throws Exception {
    call(connection, "Connection.start");
  }

  void close() throws Exception {
    synchronized (this) {
      owner = 0;
    }
    connected.remove(this);
    if (connection == null) return;
    try {
      if (link == null) return;
      call(link, api("MessageConsumer").isInstance(link) ? "MessageConsumer.close" : "MessageProducer.close");
      if (subscription != null) call(session, "Session.unsubscribe", subscription);
      if (is("users_queue", "false")) removeDestination();
    } finally {
      if (connected.stream().noneMatch(other -> other.connection == connection)) {
        call(connection, "Connection.close");
      }
    }
  }

  /** JMS has no call for this, but ActiveMQ has. It refuses until the last consumer has gone. */
  private void removeDestination() throws Exception {
    for (Method method : connection.getClass().getMethods()) {
      if (method.getName().equals("destroyDestination")) method.invoke(connection, destination);
    }
  }

  /** Serves both kinds of listener. */
  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
    if (method.getDeclaringClass() == Object.class) return method.invoke(this, arguments);
    if (arguments[0] instanceof Throwable) {
      for (Endpoint sharer : connected) {
        if (sharer.connection == connection) sharer.fail(explain((Throwable) arguments[0]));
      }
    } else {
      deliver(arguments[0]);
    }
    return null;
  }

  // The lock lets close wait for a callback that is under way.
  private synchronized void deliver(Object message) {
    if (owner != 0) onMessage(owner, message);
  }

  private synchronized void fail(String cause) {
    if (owner != 0) onFailure(owner, cause);
  }

  Class<?> api(String name) throws ClassNotFoundException {
    return loader.loadClass(apiPackage + "." + name);
  }

  /** Lines of NAME=VALUE. */
  String describe() {
    StringBuilder lines = new StringBuilder();
    inForce.forEach((name, value) -> lines.append(name).append('=').append(value).append('\n'));
    return lines.toString();
  }

  /** Each distinct message along the chain of causes. */
  static String explain(Throwable error) {
    StringBuilder text = new StringBuilder();
    for (int depth = 0; error != null && depth < 10; ++depth, error = error.getCause()) {
      if (error instanceof InvocationTargetException) continue;
      boolean bare = error.getMessage() == null || error instanceof Error
          || error instanceof ReflectiveOperationException;
      String message = bare ? error.toString() : error.getMessage();
      if (text.indexOf(message) < 0) text.append(text.length() == 0 ? "" : ": ").append(message);
    }
    return text.toString();
  }

  private String apiOf(Object factory) {
    for (Method method : factory.getClass().getMethods()) {
      Class<?> returned = method.getReturnType();
      if (returned.getName().matches("(javax|jakarta)\\.jms\\.Connection")) return returned.getPackageName();
    }
    throw new IllegalArgumentException(config.get("factory") + " is not a JMS ConnectionFactory");
  }

  private Object listener(String type) throws ClassNotFoundException {
    return Proxy.newProxyInstance(loader, new Class<?>[] {api(type)}, this);
  }

  /** Calls "Interface.method". The number of arguments tells apart all overloads that are used here. */
  private Object call(Object target, String qualified, Object... arguments) throws Exception {
    String[] parts = qualified.split("\\.");
    for (Method method : api(parts[0]).getMethods()) {
      if (method.getName().equals(parts[1]) && method.getParameterCount() == arguments.length) {
        return method.invoke(target, arguments);
      }
    }
    throw new NoSuchMethodException(qualified);
  }

  private boolean is(String name, String value) {
    return value.equals(config.get(name));
  }

  /** Names and values in UTF-8, each followed by a zero byte. */
  private static Map<String, String> unpack(byte[] packed) {
    String[] words = new String(packed, StandardCharsets.UTF_8).split("\0", -1);
    Map<String, String> map = new TreeMap<>();
    for (int i = 0; i + 1 < words.length; i += 2) map.put(words[i], words[i + 1]);
    return map;
  }
}
