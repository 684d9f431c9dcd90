package io.millrace.carrier.ucx.jucx;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.lang.invoke.VarHandle;

/**
 * The process's environment, which UCX reads. Other threads may read it at any time, and {@code
 * setenv} frees the list under them when it adds a name. So a longer list is made here, and the old
 * one is left.
 */
final class Environment {
  private Environment() {}

  static synchronized void set(String name, String value) {
    if (Libc.getenv(name) == null) {
      add(name + "=" + value);
    } else {
      Libc.setenv(name, value, 1); // This swaps one pointer, and frees nothing.
    }
  }

  static synchronized void setUnlessSet(String name, String value) {
    if (Libc.getenv(name) == null) {
      add(name + "=" + value);
    }
  }

  private static void add(String entry) {
    Pointer environ = NativeLibrary.getProcess().getGlobalVariableAddress("environ");
    Pointer list = environ.getPointer(0);
    Pointer[] entries = list == null ? new Pointer[0] : list.getPointerArray(0);
    Pointer longer = Libc.allocate((entries.length + 2L) * Native.POINTER_SIZE);
    longer.write(0, entries, 0, entries.length);
    Pointer text = Libc.allocate(Native.toByteArray(entry).length);
    text.setString(0, entry);
    longer.setPointer((long) entries.length * Native.POINTER_SIZE, text);
    VarHandle.releaseFence();
    environ.setPointer(0, longer);
  }
}
