package io.millrace.carrier.ucx;

import io.millrace.membership.Descriptor;
import io.millrace.wire.Bytes;
import io.millrace.wire.Cause;
import io.millrace.wire.Message;
import io.millrace.wire.Message.Failure;
import io.millrace.wire.ProtocolException;
import org.jspecify.annotations.Nullable;

/** The reader's part of the handshake. */
final class ClientHandshake {
  private final @Nullable Secret secret;
  private final Message.Hello hello;
  private @Nullable Bytes challenge;

  ClientHandshake(UcxSide side, Descriptor server, Bytes localAddress) {
    Descriptor self = side.context().self();
    secret = side.self().secret();
    hello =
        new Message.Hello(
            side.self().application(),
            self.name(),
            self.incarnation(),
            server.incarnation(),
            self.digest().fingerprint(),
            localAddress,
            secret == null ? Bytes.EMPTY : Secret.nonce());
  }

  Message.Hello hello() {
    return hello;
  }

  Message.Proof answer(Message.Challenge question) throws ProtocolException {
    if (secret == null) {
      throw new ProtocolException("a challenge to a reader without a secret");
    }
    challenge = question.nonce();
    return new Message.Proof(secret.prove(Secret.Role.READER, hello, challenge));
  }

  /** Why this server must not be trusted, or null if it may. */
  @Nullable Failure objectionTo(Message.Welcome welcome) {
    boolean proven =
        secret == null
            || (challenge != null
                && secret.prove(Secret.Role.SERVER, hello, challenge).equals(welcome.hmac()));
    return proven ? null : new Failure(Cause.REFUSED, "it did not prove the application's secret");
  }
}
