package io.millrace.spark.driver;

import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.rpc.IsolatedRpcEndpoint;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEnv;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/** A queue of executors' requests with a thread of its own, so that it waits behind no other. */
final class DriverEndpoint implements IsolatedRpcEndpoint {
  /** Heartbeats, and whatever else takes the same time in a cluster of any size. */
  static final String DIRECTORY = "millrace-directory";

  static final String CHANGES = "millrace-changes";
  static final String REPORTS = "millrace-reports";

  private final RpcEnv rpcEnv;
  private final Function<DriverMessage, Object> answer;

  DriverEndpoint(RpcEnv rpcEnv, Function<DriverMessage, Object> answer) {
    this.rpcEnv = rpcEnv;
    this.answer = answer;
  }

  @Override
  public RpcEnv rpcEnv() {
    return rpcEnv;
  }

  @Override
  public int threadCount() {
    return 1;
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receive() {
    return new Handler(unused -> {});
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext caller) {
    return new Handler(caller::reply);
  }

  private final class Handler extends AbstractPartialFunction<Object, BoxedUnit> {
    private final Consumer<Object> reply;

    Handler(Consumer<Object> reply) {
      this.reply = reply;
    }

    @Override
    public boolean isDefinedAt(Object message) {
      return message instanceof String;
    }

    @Override
    public BoxedUnit apply(Object message) {
      reply.accept(answer.apply(DriverJson.read((String) message, DriverMessage.class)));
      return BoxedUnit.UNIT;
    }
  }
}
