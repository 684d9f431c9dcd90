package io.millrace.spark.driver;

import scala.reflect.ClassTag;
import io.millrace.log.Loggers;
import io.millrace.membership.Changes;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Directory;
import io.millrace.membership.Listing;
import io.millrace.membership.Phase;
import io.millrace.spark.report.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.util.RpcUtils;
import org.apache.spark.util.ThreadUtils;
import org.slf4j.Logger;
import scala.reflect.ClassTag$;

/** The driver's directory, as an executor sees it. */
public final class DriverClient implements Directory {
  private static final Logger LOG = Loggers.of(DriverClient.class);

  private final RpcEndpointRef driver;
  private final RpcEndpointRef reports;

  private DriverClient(SparkEnv env) {
    driver = RpcUtils.makeDriverRef(DriverEndpoint.DIRECTORY, env.conf(), env.rpcEnv());
    reports = RpcUtils.makeDriverRef(DriverEndpoint.REPORTS, env.conf(), env.rpcEnv());
  }

  /** Blocks for two round trips. Empty if the driver has no directory yet, or does not answer. */
  public static Optional<DriverClient> connect(SparkEnv env) {
    try {
      return Optional.of(new DriverClient(env));
    } catch (Exception e) {
      LOG.debug("The driver's directory does not answer yet.", e);
      return Optional.empty();
    }
  }

  @Override
  public CompletableFuture<Integer> publish(Descriptor descriptor) {
    return ask(Request.PUBLISH.with(descriptor.toJson()), Integer.class);
  }

  @Override
  public void announce(String name, long incarnation, Phase phase) {
    tell(Request.ANNOUNCE.with(name, Long.toString(incarnation), phase.name()));
  }

  @Override
  public CompletableFuture<Listing> lookup(String name) {
    return ask(Request.LOOKUP.with(name), String[].class).thenApply(ListingWords::fromWords);
  }

  @Override
  public CompletableFuture<Changes> changesSince(long version) {
    return ask(Request.CHANGES.with(Long.toString(version)), String[][].class)
        .thenApply(ListingWords::fromRows);
  }

  /** Spares readers the wait for an executor that will never be ready. */
  public void publishWithoutUcx(String name, String reason) {
    tell(Request.WITHOUT_UCX.with(name, reason));
  }

  public void report(BlockManagerId self, Report report) {
    List<String> words = new ArrayList<>(List.of(self.executorId(), self.host()));
    words.addAll(report.toWords());
    reports.send(Request.REPORT.with(words));
  }

  private void tell(String[] message) {
    driver.send(message);
  }

  private <T> CompletableFuture<T> ask(String[] message, Class<T> replyType) {
    CompletableFuture<T> reply = new CompletableFuture<>();
    driver
        .ask(message, ClassTag$.MODULE$.<T>apply(replyType))
        .onComplete(
            result ->
                result.isSuccess()
                    ? reply.complete(result.get())
                    : reply.completeExceptionally(result.failed().get()),
            ThreadUtils.sameThread());
    return reply;
  }
}
