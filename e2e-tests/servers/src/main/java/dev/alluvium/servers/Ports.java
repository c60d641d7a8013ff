package dev.alluvium.servers;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/**
 * Ports for servers that must be told theirs before they start. The system never hands these out by
 * itself, and a UDP socket of the same number keeps each from the tests of other JVMs.
 */
public final class Ports {
  private static final int FIRST = 21_000;
  private static final int LAST = 32_000;
  private static final List<DatagramSocket> CLAIMS = new ArrayList<>();

  private Ports() {}

  /** A TCP port of the loopback address that is free, and is the caller's until this JVM ends. */
  public static synchronized int reserve() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    for (int port = FIRST; port <= LAST; port++) {
      try {
        CLAIMS.add(new DatagramSocket(port, loopback));
        try (ServerSocket probe = new ServerSocket()) {
          // Also passes over a port whose last connections are still closing.
          probe.setReuseAddress(false);
          probe.bind(new InetSocketAddress(loopback, port));
        }
        return port;
      } catch (BindException taken) {
        // The next one may be free.
      }
    }
    throw new BindException("No port from " + FIRST + " to " + LAST + " is free.");
  }
}
