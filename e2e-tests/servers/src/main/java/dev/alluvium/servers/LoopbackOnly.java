package dev.alluvium.servers;

import java.io.IOException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.List;

/** Fails a test whose SDK turns to a real cloud, before any packet leaves. */
final class LoopbackOnly extends ProxySelector {
  static void install() {
    ProxySelector.setDefault(new LoopbackOnly());
  }

  @Override
  public List<Proxy> select(URI uri) {
    if (!ServerProcess.LOOPBACK.equals(uri.getHost()) && !"localhost".equals(uri.getHost())) {
      throw new AssertionError("A test tried to reach " + uri.getHost());
    }
    return List.of(Proxy.NO_PROXY);
  }

  @Override
  public void connectFailed(URI uri, SocketAddress address, IOException failure) {}
}
