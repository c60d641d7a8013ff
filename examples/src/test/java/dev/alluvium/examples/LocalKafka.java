package dev.alluvium.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.alluvium.servers.Ports;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;

/** One KRaft node in this JVM, on the loopback address. */
final class LocalKafka implements AutoCloseable {
  final String address;
  private final KafkaRaftServer server;

  LocalKafka(Path directory) throws IOException {
    address = "127.0.0.1:" + Ports.reserve();
    String controller = "127.0.0.1:" + Ports.reserve();
    Properties config = new Properties();
    config.setProperty("process.roles", "broker,controller");
    config.setProperty("node.id", "1");
    config.setProperty("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
    config.setProperty("controller.listener.names", "CONTROLLER");
    config.setProperty("controller.quorum.voters", "1@" + controller);
    config.setProperty("log.dirs", directory.resolve("logs").toString());
    config.setProperty("offsets.topic.replication.factor", "1");
    Path file = directory.resolve("server.properties");
    try (OutputStream out = Files.newOutputStream(file)) {
      config.store(out, null);
    }
    String[] format = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
    assertThat(
            StorageTool.execute(
                format, new PrintStream(OutputStream.nullOutputStream(), false, UTF_8)))
        .isZero();
    server = new KafkaRaftServer(new KafkaConfig(config), Time.SYSTEM);
    server.startup();
  }

  void send(String topic, String... values) throws Exception {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.<String, Object>of("bootstrap.servers", address),
            new StringSerializer(),
            new StringSerializer())) {
      for (String value : values) {
        producer.send(new ProducerRecord<>(topic, value)).get();
      }
    }
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
