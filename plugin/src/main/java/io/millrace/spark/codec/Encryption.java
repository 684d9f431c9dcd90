package io.millrace.spark.codec;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.CipherInputStream;
import javax.crypto.CipherOutputStream;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.serializer.SerializerManager;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Spark's IO encryption, for one block at a time: a random IV, then the encrypted bytes.
 *
 * <p>Under Spark's default settings, one cipher serves all blocks. Spark's own streams, which
 * honour any others, each copy all settings and look up a cipher and a source of random numbers.
 */
public final class Encryption {
  private static final String TRANSFORMATION = "AES/CTR/NoPadding";
  private static final String LIBRARY_SETTINGS = "spark.io.encryption.commons.config.";
  private static final int IV_BYTES = 16;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SerializerManager sparks;

  /** Null where the work is left to Spark, which does none if encryption is off. */
  private final @Nullable SecretKeySpec key;

  private @Nullable Cipher cipher;

  public Encryption(SerializerManager sparks, SparkConf conf, Option<byte[]> key) {
    this.sparks = sparks;
    boolean ours = key.isDefined() && hasDefaults(conf) && isSound(Runtime.version());
    this.key = ours ? new SecretKeySpec(key.get(), "AES") : null;
  }

  public static Encryption of(SparkEnv env) {
    return new Encryption(
        env.serializerManager(), env.conf(), env.securityManager().getIOEncryptionKey());
  }

  private static boolean hasDefaults(SparkConf conf) {
    return conf.get(package$.MODULE$.IO_CRYPTO_CIPHER_TRANSFORMATION()).equals(TRANSFORMATION)
        && conf.getAllWithPrefix(LIBRARY_SETTINGS).length == 0;
  }

  /**
   * With AVX-512, this cipher corrupts short writes (JDK-8292158) or reads out of bounds
   * (JDK-8330611) on older JDKs.
   */
  public static boolean isSound(Runtime.Version jdk) {
    return switch (jdk.feature()) {
      case 17 -> jdk.update() >= 13;
      case 21 -> jdk.update() >= 5;
      default -> jdk.feature() >= 23;
    };
  }

  public boolean isOn() {
    return sparks.encryptionEnabled();
  }

  /** Begins a block, which closing the stream ends. The last stream must be used no more. */
  public OutputStream encrypt(OutputStream stored) throws IOException {
    if (key == null) {
      return sparks.wrapForEncryption(stored);
    }
    byte[] iv = new byte[IV_BYTES];
    RANDOM.nextBytes(iv);
    stored.write(iv);
    return new CipherOutputStream(stored, restart(Cipher.ENCRYPT_MODE, key, iv));
  }

  /** Begins a block. The last stream must be used no more. */
  public InputStream decrypt(InputStream stored) throws IOException {
    if (key == null) {
      return sparks.wrapForEncryption(stored);
    }
    byte[] iv = new byte[IV_BYTES];
    if (stored.readNBytes(iv, 0, IV_BYTES) < IV_BYTES) {
      throw new EOFException("it ends inside its initialization vector");
    }
    return new CipherInputStream(stored, restart(Cipher.DECRYPT_MODE, key, iv));
  }

  private Cipher restart(int mode, SecretKeySpec secret, byte[] iv) throws IOException {
    try {
      if (cipher == null) {
        cipher = Cipher.getInstance(TRANSFORMATION);
      }
      cipher.init(mode, secret, new IvParameterSpec(iv));
      return cipher;
    } catch (GeneralSecurityException e) {
      throw new IOException("Could not start the cipher " + TRANSFORMATION, e);
    }
  }
}
