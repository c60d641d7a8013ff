package dev.alluvium.engine.internal.storage;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The threads and the memory with which one engine fetches bytes before they are asked for. */
public final class ReadAhead implements AutoCloseable {
  /** The most requests under way at once. It is the size of the SDKs' usual connection pools. */
  public static final int REQUESTS = 50;

  private static final long MAX_BYTES = 32 << 20;
  private static final int HEAP_SHARES = 32;
  private static final long IDLE_SECONDS = 10;

  private final AtomicLong free =
      new AtomicLong(Math.min(MAX_BYTES, Runtime.getRuntime().maxMemory() / HEAP_SHARES));
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          REQUESTS,
          REQUESTS,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          ReadAhead::daemon);

  ReadAhead() {
    threads.allowCoreThreadTimeOut(true);
  }

  boolean hasRoomFor(int bytes) {
    return free.get() >= bytes;
  }

  /** Starts a fetch whether or not there is room, and counts its bytes until {@link #release}. */
  Future<byte[]> start(int bytes, Callable<byte[]> fetch) {
    Future<byte[]> started = threads.submit(fetch);
    free.addAndGet(-bytes);
    return started;
  }

  void release(int bytes) {
    free.addAndGet(bytes);
  }

  /** Ends all fetches, so that no reader waits for one that will never run. */
  @Override
  public void close() {
    for (Runnable waiting : threads.shutdownNow()) {
      ((Future<?>) waiting).cancel(false);
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "alluvium-read-ahead");
    thread.setDaemon(true);
    return thread;
  }
}
