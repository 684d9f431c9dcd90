package io.millrace.tools;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;

/**
 * The jar's entry point. The command line needs SLF4J and picocli, but in Spark the jar must not
 * shadow Spark's or the application's own. So they lie in a folder of the jar that is on no class
 * path, and this class starts {@link Cli} in a loader that sees it.
 */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    URL jar = Main.class.getProtectionDomain().getCodeSource().getLocation();
    URL libraries = URI.create("jar:" + jar + "!/META-INF/standalone/").toURL();
    ClassLoader loader =
        new URLClassLoader(new URL[] {jar, libraries}, ClassLoader.getPlatformClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    loader
        .loadClass(Main.class.getPackageName() + ".Cli")
        .getMethod("main", String[].class)
        .invoke(null, (Object) arguments);
  }
}
