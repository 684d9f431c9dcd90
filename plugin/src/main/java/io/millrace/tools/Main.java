package io.millrace.tools;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The jar's entry point. The command line needs SLF4J and picocli, but in Spark the jar must not
 * shadow Spark's or the application's own. So they lie in a folder of the jar that is on no class
 * path, and this class starts {@link Cli} in a loader that sees it. It is built for Java 8, to say
 * there what it needs.
 */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    URL jar = Main.class.getProtectionDomain().getCodeSource().getLocation();
    URL libraries = URI.create("jar:" + jar + "!/META-INF/standalone/").toURL();
    ClassLoader platform = ClassLoader.getSystemClassLoader().getParent();
    List<URL> places = new ArrayList<>(Arrays.asList(jar, libraries));
    for (File library : sparksJars()) {
      places.add(library.toURI().toURL());
    }
    ClassLoader loader = new URLClassLoader(places.toArray(new URL[0]), platform);
    Thread.currentThread().setContextClassLoader(loader);
    Class<?> cli;
    try {
      cli = loader.loadClass(Main.class.getPackage().getName() + ".Cli");
    } catch (UnsupportedClassVersionError e) {
      System.err.println(
          "Millrace needs Java 17 or later, and this is "
              + System.getProperty("java.version")
              + ".");
      System.exit(2);
      return;
    }
    cli.getMethod("main", String[].class).invoke(null, (Object) arguments);
  }

  /** For the Netty carrier. Spark's logging would compete with the command line's own. */
  private static File[] sparksJars() {
    String home = System.getenv("SPARK_HOME");
    File[] jars =
        home == null
            ? null
            : new File(home, "jars").listFiles((directory, name) -> !name.contains("slf4j"));
    return jars == null ? new File[0] : jars;
  }
}
