package dev.alluvium.testkit;

import dev.alluvium.kernel.data.Cursor;
import dev.alluvium.kernel.engine.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;

/** Fails chosen calls to another storage. It starts out healthy. */
public final class FaultyStorage extends InterceptedStorage {
  private final AtomicInteger injected = new AtomicInteger();
  private volatile Function<StorageCall, Fault> plan = call -> Fault.NONE;

  /** What happens to a call. */
  public enum Fault {
    NONE,
    /** The call has no effect, and throws an {@code IOException}. */
    BEFORE,
    /** The call takes effect, then throws an {@code IOException}. */
    AFTER,
    /**
     * The call takes effect, but its answer is lost and the client sends it again. So a {@code
     * putIfAbsent} that won returns false. Other calls are safe to repeat, and just succeed.
     */
    ANSWER_LOST
  }

  public FaultyStorage(Storage inner) {
    super(inner);
  }

  /**
   * Asks the plan before each call, in the caller's thread. The plan may also act, such as to let a
   * rival commit first. It replaces the plan before it.
   */
  public void follow(Function<StorageCall, Fault> newPlan) {
    plan = newPlan;
  }

  /** Fails the next call that matches. */
  public void failOnce(Predicate<StorageCall> match, Fault fault) {
    AtomicBoolean armed = new AtomicBoolean(true);
    follow(call -> match.test(call) && armed.getAndSet(false) ? fault : Fault.NONE);
  }

  /** Fails every call that matches. */
  public void failAlways(Predicate<StorageCall> match, Fault fault) {
    follow(call -> match.test(call) ? fault : Fault.NONE);
  }

  /** Lets this many calls pass, and fails the one after them. */
  public void failAfter(int calls, Fault fault) {
    AtomicInteger seen = new AtomicInteger();
    failOnce(call -> seen.getAndIncrement() == calls, fault);
  }

  public void heal() {
    follow(call -> Fault.NONE);
  }

  /** The number of faults so far. */
  public int injected() {
    return injected.get();
  }

  @Override
  protected <T> T intercept(StorageCall call, Work<T> work) throws IOException {
    Fault fault = plan.apply(call);
    if (fault == Fault.NONE) {
      return work.run();
    }
    injected.incrementAndGet();
    if (fault == Fault.BEFORE) {
      throw new IOException("injected fault before " + call);
    }
    T answer = work.run();
    if (fault == Fault.ANSWER_LOST) {
      return call.kind() == StorageCall.Kind.PUT_IF_ABSENT ? work.run() : answer;
    }
    if (answer instanceof Closeable resource) {
      resource.close();
    } else if (answer instanceof Cursor<?> cursor) {
      cursor.close();
    }
    throw new IOException("injected fault after " + call);
  }
}
