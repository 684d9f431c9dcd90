package io.millrace.carrier.ucx.jucx;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** The calls into the C library for which Java 17 has no API. */
final class Libc {
  static final int EFD_NONBLOCK_CLOEXEC = 0x80800;
  static final short POLLIN = 1;
  private static final short AF_INET = 2;
  private static final short AF_INET6 = 10;

  static {
    Native.register(Libc.class, Platform.C_LIBRARY_NAME);
  }

  private Libc() {}

  /** Zeroed memory, which only {@link #free} frees. */
  static Pointer allocate(long bytes) {
    Pointer memory = calloc(1, bytes);
    if (memory == null) {
      throw new OutOfMemoryError("There is no room for %d native bytes.".formatted(bytes));
    }
    return memory;
  }

  /** The one that UCX binds: the first of its family in the kernel's order, which Java hides. */
  static @Nullable InetAddress firstAddress(String device, boolean v6) throws IOException {
    Pointer list;
    try (NativeBuffer head = new NativeBuffer(Native.POINTER_SIZE)) {
      if (getifaddrs(head.pointer()) != 0) {
        throw new IOException("getifaddrs failed with errno " + Native.getLastError() + ".");
      }
      list = head.pointer().getPointer(0);
    }
    try {
      // A struct ifaddrs starts with four words: the next one, the name, flags and the address.
      for (Pointer entry = list; entry != null; entry = entry.getPointer(0)) {
        Pointer socket = entry.getPointer(3L * Native.POINTER_SIZE);
        if (socket != null
            && socket.getShort(0) == (v6 ? AF_INET6 : AF_INET)
            && entry.getPointer(Native.POINTER_SIZE).getString(0).equals(device)) {
          InetAddress address =
              InetAddress.getByAddress(v6 ? socket.getByteArray(8, 16) : socket.getByteArray(4, 4));
          if (!v6 || !address.isLinkLocalAddress()) {
            return address;
          }
        }
      }
      return null;
    } finally {
      freeifaddrs(list);
    }
  }

  private static native int getifaddrs(Pointer list);

  private static native void freeifaddrs(Pointer list);

  static native @Nullable Pointer calloc(long count, long size);

  static native void free(Pointer memory);

  static native @Nullable Pointer getenv(String name);

  /** Only for {@link Environment}. */
  static native int setenv(String name, String value, int overwrite);

  static native int eventfd(int initial, int flags);

  static native int eventfd_write(int fd, long value);

  static native int eventfd_read(int fd, Pointer value);

  static native int poll(Pointer fds, long count, int timeoutMillis);

  static native int getsockopt(int fd, int level, int name, int[] value, int[] length);

  static native int getsockname(int fd, byte[] address, int[] length);

  static native int shutdown(int fd, int how);

  static native int close(int fd);

  static native @Nullable Pointer fmemopen(Pointer buffer, long size, String mode);

  static native int fclose(Pointer stream);
}
