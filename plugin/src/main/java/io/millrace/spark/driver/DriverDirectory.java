package io.millrace.spark.driver;

import io.millrace.membership.Changes;
import io.millrace.membership.Descriptor;
import io.millrace.membership.Directory;
import io.millrace.membership.Listing;
import io.millrace.membership.Phase;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.util.ThreadUtils;
import scala.reflect.ClassTag$;

/** One carrier's directory on the driver, as an executor sees it. */
final class DriverDirectory implements Directory {
  private final RpcEndpointRef driver;

  DriverDirectory(RpcEndpointRef driver) {
    this.driver = driver;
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

  void publishWithout(String name, String reason) {
    tell(Request.WITHOUT.with(name, reason));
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
