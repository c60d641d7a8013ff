package dev.alluvium.testkit;

import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Records the calls to another storage, for tests of how much an operation touches. */
public final class CountingStorage extends InterceptedStorage {
  private final List<StorageCall> calls = new ArrayList<>();

  public CountingStorage(Storage inner) {
    super(inner);
  }

  /** Every call since the last reset, in order. */
  public synchronized List<StorageCall> calls() {
    return List.copyOf(calls);
  }

  /** The locations of the calls of one kind, in order. */
  public List<Location> locations(StorageCall.Kind kind) {
    return ofKind(kind).map(StorageCall::location).toList();
  }

  public int count(StorageCall.Kind kind) {
    return locations(kind).size();
  }

  public long bytesRead() {
    return ofKind(StorageCall.Kind.READ).mapToLong(StorageCall::bytes).sum();
  }

  public synchronized void reset() {
    calls.clear();
  }

  @Override
  protected <T> T intercept(StorageCall call, Work<T> work) throws IOException {
    synchronized (this) {
      calls.add(call);
    }
    return work.run();
  }

  private Stream<StorageCall> ofKind(StorageCall.Kind kind) {
    return calls().stream().filter(call -> call.kind() == kind);
  }
}
