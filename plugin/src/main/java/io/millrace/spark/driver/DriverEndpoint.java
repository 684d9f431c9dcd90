package io.millrace.spark.driver;

import io.millrace.connection.Carrier;
import io.millrace.log.Loggers;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Phase;
import io.millrace.membership.Registry;
import io.millrace.spark.report.Ledger;
import io.millrace.spark.report.Report;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.rpc.IsolatedRpcEndpoint;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEnv;
import org.slf4j.Logger;
import scala.PartialFunction;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/** Answers executors. It has its own thread, so heartbeats never queue behind the scheduler. */
final class DriverEndpoint implements IsolatedRpcEndpoint {
  /**
   * An endpoint of its own, since a backlog of reports must not make healthy executors look dead.
   */
  static final String REPORTS = "millrace-reports";

  private static final Logger LOG = Loggers.of(DriverEndpoint.class);
  private static final int REASONS_KEPT = 100;

  private final RpcEnv rpcEnv;
  private final Carrier carrier;
  private final Registry registry;
  private final Ledger ledger;
  private final Set<String> reasonsSeen = new HashSet<>();

  static String directoryOf(Carrier carrier) {
    return carrier == Carrier.UCX ? "millrace-directory" : "millrace-netty-directory";
  }

  DriverEndpoint(RpcEnv rpcEnv, Carrier carrier, Registry registry, Ledger ledger) {
    this.carrier = carrier;
    this.rpcEnv = rpcEnv;
    this.registry = registry;
    this.ledger = ledger;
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
    return new Handler(this::answer);
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext caller) {
    return new Handler(message -> caller.reply(answer(message)));
  }

  private Object answer(String[] message) {
    switch (Request.valueOf(message[0])) {
      case PUBLISH -> {
        return registry.publish(Descriptor.fromJson(message[1])).join();
      }
      case LOOKUP -> {
        return ListingWords.toWords(registry.lookup(message[1]).join());
      }
      case CHANGES -> {
        return ListingWords.toRows(registry.changesSince(Long.parseLong(message[1])).join());
      }
      case ANNOUNCE ->
          registry.announce(message[1], Long.parseLong(message[2]), Phase.valueOf(message[3]));
      case WITHOUT -> without(message[1], message[2]);
      case REPORT ->
          ledger.accept(
              message[1],
              message[2],
              Report.fromWords(List.of(message).subList(3, message.length)));
    }
    return true;
  }

  private void without(String executor, String reason) {
    registry.publishWithoutUcx(executor, reason);
    if (reasonsSeen.size() < REASONS_KEPT && reasonsSeen.add(reason)) {
      LOG.warn(
          "Executor {} cannot use {}, nor can any other with the same cause: {}",
          executor,
          carrier.words(),
          reason);
    }
  }

  private static final class Handler extends AbstractPartialFunction<Object, BoxedUnit> {
    private final Consumer<String[]> action;

    Handler(Consumer<String[]> action) {
      this.action = action;
    }

    @Override
    public boolean isDefinedAt(Object message) {
      return message instanceof String[];
    }

    @Override
    public BoxedUnit apply(Object message) {
      action.accept((String[]) message);
      return BoxedUnit.UNIT;
    }
  }
}
