package io.millrace.connection;

import io.millrace.membership.Descriptor;
import org.jspecify.annotations.Nullable;

/**
 * Who this peer is.
 *
 * @param number stands for this incarnation in message headers
 * @param secret what both sides of a handshake must prove, if anything
 */
public record Identity(
    String application, Descriptor descriptor, int number, @Nullable Secret secret) {}
