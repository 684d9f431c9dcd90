package io.millrace.carrier.ucx.jucx;

import com.sun.jna.Pointer;

/** The calls into UCX that JUCX lacks or makes costly. {@link UcxLibrary} binds them. */
final class Libucp {
  private Libucp() {}

  static native String ucp_get_version_string();

  /** JUCX's own version logs an error and throws whenever the worker is merely busy. */
  static native byte ucp_worker_arm(long worker);

  static native void ucp_ep_print_info(long endpoint, Pointer stream);

  static native void ucp_context_print_info(long context, Pointer stream);
}
