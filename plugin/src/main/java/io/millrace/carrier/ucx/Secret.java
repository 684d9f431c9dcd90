package io.millrace.carrier.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.wire.Bytes;
import io.millrace.wire.Encoder;
import io.millrace.wire.Limits;
import io.millrace.wire.Message;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The application's secret. Only proofs of it ever travel. */
public final class Secret {
  private static final String ALGORITHM = "HmacSHA256";
  private static final SecureRandom RANDOM = new SecureRandom();

  /** Part of each proof, so that one side's cannot be sent back as the other's. */
  enum Role {
    READER,
    SERVER
  }

  private final SecretKeySpec key;

  public Secret(byte[] secret) {
    key = new SecretKeySpec(secret, ALGORITHM);
  }

  static Bytes nonce() {
    byte[] nonce = new byte[Limits.TOKEN_BYTES];
    RANDOM.nextBytes(nonce);
    return new Bytes(nonce);
  }

  /** A proof that is good for this one handshake: it covers the whole Hello and both nonces. */
  Bytes prove(Role role, Message.Hello hello, Bytes challenge) {
    ByteBuffer transcript = ByteBuffer.allocate(Limits.CONTROL_BYTES);
    Encoder.write(hello, transcript.put(role.name().getBytes(UTF_8)));
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update(transcript.flip());
      return new Bytes(mac.doFinal(challenge.toArray()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
    }
  }
}
