package io.millrace.spark.write;

import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.Product2;
import scala.collection.Iterator;

/** Serializes each record as it comes, onto the end of its partition's bytes. */
final class SerializedPartitions implements Partitions {
  private final WriteTask task;
  private final Allowance allowance;
  private final SpillingBuffer buffer;
  private final Batch batch;
  private long count;

  SerializedPartitions(WriteTask task, Compression compression) {
    this.task = task;
    this.allowance = Allowance.of(task);
    this.buffer = new SpillingBuffer(task, allowance, compression);
    this.batch = new Batch(buffer);
  }

  @Override
  public void insertAll(Iterator<Product2<Object, Object>> records, Placement placement)
      throws IOException {
    boolean shared = task.stockBehaviour() == StockBehaviour.SERIALIZED || task.sharesStream();
    RecordEncoder[] encoders = newEncoders(shared ? 1 : task.partitions());
    int untilSpill = allowance.mostRecords();
    while (records.hasNext()) {
      Product2<Object, Object> record = records.next();
      if (untilSpill-- == 0) {
        batch.drain();
        buffer.spillByRule();
        untilSpill = allowance.mostRecords() - 1;
      }
      int partition = placement.place(record);
      batch.switchTo(partition);
      if (shared) {
        encoders[0].write(record._1(), record._2());
        encoders[0].flush();
      } else {
        encoders[partition].write(record._1(), record._2());
      }
      count++;
    }
    // A shared stream's trailer would belong to no partition, so Spark never ends that stream.
    if (!shared || task.sharesStream()) {
      for (int partition = 0; partition < encoders.length; partition++) {
        batch.switchTo(partition);
        encoders[partition].flush();
        encoders[partition].end();
      }
    }
    batch.drain();
  }

  private RecordEncoder[] newEncoders(int number) {
    Serializer serializer = task.serializer();
    SerializerInstance instance = serializer.newInstance();
    RecordEncoder[] encoders = new RecordEncoder[number];
    Arrays.setAll(encoders, unused -> RecordEncoder.of(serializer, instance, batch));
    return encoders;
  }

  @Override
  public long writeTo(BlockFile file) throws IOException {
    buffer.writeTo(file);
    return count;
  }

  @Override
  public boolean isFragmented() {
    return buffer.isFragmented();
  }

  @Override
  public void close() {
    buffer.close();
  }
}
