package io.millrace.carrier.ucx;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import org.jspecify.annotations.Nullable;

/**
 * The private class loader of JNA, JUCX and the one package that names them. Their native code
 * finds classes by name, so they cannot be renamed. They lie in a folder of the jar that is on no
 * class path, where they hide no job's own, and no job's own hide them.
 */
final class UcxLoader extends ClassLoader {
  private static final String FOLDER = "META-INF/ucx/";
  private static final String PACKAGE = UcxLoader.class.getPackageName() + ".jucx.";

  static {
    registerAsParallelCapable();
  }

  static final UcxLoader INSTANCE = new UcxLoader();
  static final Ucx UCX = INSTANCE.newUcx();

  private UcxLoader() {
    super("millrace-ucx", UcxLoader.class.getClassLoader());
  }

  private Ucx newUcx() {
    try {
      return (Ucx) loadClass(PACKAGE + "NativeUcx").getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Millrace's jar is incomplete.", e);
    }
  }

  /** The folder comes first. Another jar may bring JUCX's native part for another platform. */
  @Override
  public @Nullable URL getResource(String name) {
    URL nested = getParent().getResource(FOLDER + name);
    return nested != null ? nested : getParent().getResource(name);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> known = findLoadedClass(name);
      if (known != null) {
        return known;
      }
      String file = (name.startsWith(PACKAGE) ? "" : FOLDER) + name.replace('.', '/') + ".class";
      try (InputStream own = getParent().getResourceAsStream(file)) {
        if (own == null) {
          return getParent().loadClass(name);
        }
        byte[] bytes = own.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length, Ucx.class.getProtectionDomain());
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}
