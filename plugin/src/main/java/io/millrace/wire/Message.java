package io.millrace.wire;

import java.util.List;

/** A control message. docs/protocol.md says who sends which, and when. */
public sealed interface Message {

  MessageType type();

  /** A message that has exactly one reply. */
  sealed interface Request extends Message {
    /** Whether the reply is {@link MessageType#DATA}, and so needs a window on the server. */
    boolean withWindow();

    /** How many blocks or slices it names. */
    int size();
  }

  /** Opens a connection. The address is that of the reader's worker, for the server to dial. */
  record Hello(
      String application,
      String reader,
      long readerIncarnation,
      long serverIncarnation,
      String digest,
      Bytes address,
      Bytes nonce)
      implements Message {
    @Override
    public MessageType type() {
      return MessageType.HELLO;
    }
  }

  /** The server has a secret, and wants proof that the reader shares it. */
  record Challenge(Bytes nonce) implements Message {
    @Override
    public MessageType type() {
      return MessageType.CHALLENGE;
    }
  }

  record Proof(Bytes hmac) implements Message {
    @Override
    public MessageType type() {
      return MessageType.PROOF;
    }
  }

  /** Ends the handshake, with the server's own proof if there is a secret. */
  record Welcome(Bytes hmac) implements Message {
    @Override
    public MessageType type() {
      return MessageType.WELCOME;
    }
  }

  /** Asks for exact lengths, and for up to {@code firstBytes} of the blocks' first bytes. */
  record MetadataRequest(List<BlockId> blocks, int firstBytes) implements Request {
    @Override
    public boolean withWindow() {
      return firstBytes > 0;
    }

    @Override
    public MessageType type() {
      return MessageType.METADATA_REQUEST;
    }

    @Override
    public int size() {
      return blocks.size();
    }
  }

  /** One extent for each block that was asked for, and why the first failed one failed. */
  record MetadataResponse(List<Extent> extents, String reason) implements Message {
    @Override
    public MessageType type() {
      return MessageType.METADATA_RESPONSE;
    }
  }

  /** Asks for one window's worth of slices. */
  record TransferRequest(List<SliceRequest> slices) implements Request {
    @Override
    public MessageType type() {
      return MessageType.TRANSFER_REQUEST;
    }

    @Override
    public boolean withWindow() {
      return true;
    }

    @Override
    public int size() {
      return slices.size();
    }

    public long bytes() {
      long bytes = 0;
      for (SliceRequest slice : slices) {
        bytes += slice.length();
      }
      return bytes;
    }
  }

  /**
   * Why a request or a connection failed.
   *
   * @param position the block or slice at fault, counted in the request, or {@link #NOWHERE}
   */
  record Failure(Cause cause, int position, String reason) implements Message {
    public static final int NOWHERE = -1;

    public Failure(Cause cause, String reason) {
      this(cause, NOWHERE, reason);
    }

    @Override
    public MessageType type() {
      return MessageType.FAILURE;
    }
  }

  /** The server has requests of this reader that it has not answered yet, and works on them. */
  record Busy() implements Message {
    @Override
    public MessageType type() {
      return MessageType.BUSY;
    }
  }

  /** The sender is closing the connection. UCX alone would take up to 40 s to say so. */
  record Goodbye(Failure why) implements Message {
    @Override
    public MessageType type() {
      return MessageType.GOODBYE;
    }
  }
}
