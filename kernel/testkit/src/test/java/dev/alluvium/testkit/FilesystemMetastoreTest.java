package dev.alluvium.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.alluvium.catalog.Database;
import dev.alluvium.catalog.Metastore;
import dev.alluvium.catalog.MetastoreConfig;
import dev.alluvium.catalog.MetastoreException;
import dev.alluvium.catalog.MetastoreProvider;
import dev.alluvium.catalog.TableEntry;
import dev.alluvium.catalog.TableName;
import dev.alluvium.kernel.engine.Location;
import dev.alluvium.kernel.engine.Storage;
import dev.alluvium.testkit.FaultyStorage.Fault;
import dev.alluvium.testkit.StorageCall.Kind;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FilesystemMetastoreTest implements MetastoreContract {
  private static final Location WAREHOUSE = Location.of("mem://bucket/lake");
  private static final String FORMAT_1 =
      """
      {"format":1,"changeId":"ID","databases":{"db":{"comment":"c","properties":{"k":"v"},\
      "tables":{"f":{"kind":"foreign","definition":{"a":"b"}},\
      "t":{"kind":"delta","location":"db.db/my%20t","ownsFiles":true,"options":{"o":"p"}},\
      "v":{"kind":"view","definition":{"q":"r"}}}}}}""";

  private final InMemoryStorage files = new InMemoryStorage();
  private final FaultyStorage faulty = new FaultyStorage(files);
  private final Metastore metastore = open(faulty, WAREHOUSE);

  @Override
  public Metastore metastore() {
    return metastore;
  }

  @Override
  public Location tableRoot() {
    return WAREHOUSE;
  }

  @Test
  void keepsItsStoredForm() throws IOException {
    files.put(edition(1), FORMAT_1.getBytes(UTF_8));
    Database database = new Database("db", "c", Map.of("k", "v"));

    assertThat(metastore.findDatabase("DB")).contains(database);
    assertThat(metastore.findTable(new TableName("db", "T")))
        .contains(new TableEntry.Delta(WAREHOUSE.child("db.db/my t"), true, Map.of("o", "p")));
    metastore.replaceDatabase(database);
    assertThat(new String(files.get(edition(2)), UTF_8).replaceFirst("[0-9a-f-]{36}", "ID"))
        .isEqualTo(FORMAT_1);
  }

  @Test
  void aCopyOfTheWarehouseNamesItsOwnTables() {
    Location copy = Location.of("mem://bucket/copy");
    files.put(copy.child("_catalog/" + edition(1).name()), FORMAT_1.getBytes(UTF_8));

    assertThat(open(files, copy).findTable(new TableName("db", "t")))
        .contains(new TableEntry.Delta(copy.child("db.db/my t"), true, Map.of("o", "p")));
  }

  @Test
  void refusesANewerFormatAndADamagedFile() {
    files.put(edition(1), FORMAT_1.replace(":1,", ":2,").getBytes(UTF_8));
    assertThatThrownBy(metastore::databases).hasMessageContaining("Upgrade Alluvium");

    files.put(edition(2), FORMAT_1.substring(0, 90).getBytes(UTF_8));
    assertThatThrownBy(() -> metastore.createDatabase(Database.named("new")))
        .hasMessageContainingAll(edition(2).toString(), "damaged");
  }

  @Test
  void settlesAChangeWhoseAnswerIsLost() {
    faulty.failOnce(call -> call.kind() == Kind.PUT_IF_ABSENT, Fault.AFTER);
    metastore.createDatabase(Database.named("a"));
    faulty.failOnce(call -> call.kind() == Kind.PUT_IF_ABSENT, Fault.ANSWER_LOST);
    metastore.createDatabase(Database.named("b"));
    faulty.failOnce(call -> call.kind() == Kind.PUT_IF_ABSENT, Fault.BEFORE);
    assertThatThrownBy(() -> metastore.createDatabase(Database.named("c")))
        .hasMessageContaining("Cannot change the catalog in " + WAREHOUSE);

    assertThat(open(files, WAREHOUSE).databases()).containsExactly("a", "b");
  }

  @Test
  void aStoresDenialIsOneOfTheCatalog() {
    Storage locked =
        new InterceptedStorage(files) {
          @Override
          protected <T> T intercept(StorageCall call, Work<T> work) throws IOException {
            throw new AccessDeniedException(null, null, "the key is wrong");
          }
        };

    assertThatThrownBy(open(locked, WAREHOUSE)::databases)
        .isInstanceOfSatisfying(
            MetastoreException.class,
            e -> assertThat(e.reason()).isEqualTo(MetastoreException.Reason.DENIED))
        .hasMessageContainingAll(WAREHOUSE.toString(), "the key is wrong");
  }

  @Test
  void aWriterThatIsOvertakenByFarStillLandsItsChange() throws IOException {
    Metastore rival = open(files, WAREHOUSE);
    faulty.follow(
        call -> {
          if (call.kind() == Kind.PUT_IF_ABSENT) {
            faulty.heal();
            for (int i = 0; i < 150; i++) {
              rival.createDatabase(Database.named("rival" + i));
            }
          }
          return Fault.NONE;
        });

    metastore.createDatabase(Database.named("slow"));

    assertThat(rival.databases()).hasSize(151).contains("slow");
    assertThat(files.get(edition(1))).isEmpty();
  }

  private static Location edition(int number) {
    return WAREHOUSE.child("_catalog/%020d.json".formatted(number));
  }

  private static Metastore open(Storage storage, Location warehouse) {
    return MetastoreProvider.find("filesystem", FilesystemMetastoreTest.class.getClassLoader())
        .open(new MetastoreConfig("lake", Map.of(), Optional.of(warehouse), storage));
  }
}
