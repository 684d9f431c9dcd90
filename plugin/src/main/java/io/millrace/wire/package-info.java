/** Header packing, and messages as records. The only user of FlatBuffers. It holds no state. */
@NullMarked
package io.millrace.wire;

import org.jspecify.annotations.NullMarked;
