package io.millrace.columns.values;

import io.millrace.columns.bytes.Words;
import java.util.Arrays;

/** Maps, each of which is the length of its keys, a list of keys, and a list of as many values. */
final class Maps implements Layout {
  @Override
  public boolean write(Values maps, ValueWriter out) {
    for (int i = 0; i < maps.count; i++) {
      if (!isMap(maps, i)) {
        return false;
      }
    }
    Values keys = new Values(maps.bytes, maps.count);
    Values values = new Values(maps.bytes, maps.count);
    for (int i = 0; i < maps.count; i++) {
      keys.starts[i] = maps.starts[i] + Words.BYTES;
      keys.lengths[i] = (int) maps.word(i, 0);
      values.starts[i] = keys.starts[i] + keys.lengths[i];
      values.lengths[i] = maps.lengths[i] - Words.BYTES - keys.lengths[i];
    }
    out.write(keys);
    out.write(values);
    return true;
  }

  private static boolean isMap(Values maps, int map) {
    int length = maps.lengths[map];
    long keys = length < 3 * Words.BYTES ? 0 : maps.word(map, 0);
    return keys >= Words.BYTES
        && keys <= length - 2 * Words.BYTES
        && (keys | length) % Words.BYTES == 0
        && maps.word(map, Words.BYTES) == maps.word(map, Words.BYTES + (int) keys);
  }

  @Override
  public Values read(int count, ValueReader in) {
    Values keys = in.read(count);
    Values values = in.read(count);
    int[] lengths = new int[count];
    Arrays.setAll(lengths, i -> Words.BYTES + keys.lengths[i] + values.lengths[i]);
    Values maps = Values.blank(lengths);
    for (int i = 0; i < count; i++) {
      maps.setWord(i, 0, keys.lengths[i]);
      maps.put(i, Words.BYTES, keys, i);
      maps.put(i, Words.BYTES + keys.lengths[i], values, i);
    }
    return maps;
  }
}
