package io.millrace.spark.write;

import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.Partitioner;
import org.apache.spark.serializer.SerializerInstance;
import scala.Product2;
import scala.collection.Iterator;

/** Serializes each record as it comes, onto the end of its partition's bytes. */
final class SerializedPartitions implements Partitions {
  private final WriteTask task;
  private final SpillingBuffer buffer;
  private int partition;
  private long count;

  SerializedPartitions(WriteTask task) {
    this.task = task;
    this.buffer = new SpillingBuffer(task);
  }

  @Override
  public void insertAll(Iterator<Product2<Object, Object>> records) throws IOException {
    Partitioner partitioner = task.dependency().partitioner();
    boolean shared = task.relocatable();
    RecordEncoder[] encoders = newEncoders(shared ? 1 : task.partitions());
    int untilSpill = task.options().recordsPerSpill();
    while (records.hasNext()) {
      Product2<Object, Object> record = records.next();
      Object key = record._1();
      partition = partitioner.getPartition(key);
      if (untilSpill-- == 0) {
        buffer.spill();
        untilSpill = task.options().recordsPerSpill() - 1;
      }
      if (shared) {
        encoders[0].write(key, record._2());
        encoders[0].flush();
      } else {
        encoders[partition].write(key, record._2());
      }
      count++;
    }
    if (!shared) {
      for (partition = 0; partition < encoders.length; partition++) {
        encoders[partition].end();
      }
    }
  }

  private RecordEncoder[] newEncoders(int number) {
    SerializerInstance serializer = task.dependency().serializer().newInstance();
    BlockStream toPartition =
        new BlockStream() {
          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            buffer.append(partition, bytes, offset, length);
          }
        };
    RecordEncoder[] encoders = new RecordEncoder[number];
    Arrays.setAll(encoders, unused -> new RecordEncoder(serializer, toPartition));
    return encoders;
  }

  @Override
  public long writeTo(BlockFile file) throws IOException {
    buffer.writeTo(file);
    return count;
  }

  @Override
  public void close() {
    buffer.close();
  }
}
