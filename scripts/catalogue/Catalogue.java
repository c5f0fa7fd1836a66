import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.mapreduce.util.ConfigUtil;
import org.apache.tez.dag.api.TezConfiguration;
import org.apache.tez.mapreduce.grouper.TezSplitGrouper;
import org.apache.tez.runtime.library.api.TezRuntimeConfiguration;

/** Writes keys.tsv and classes.tsv. internal/lint/keys/keys.go describes the columns. */
public final class Catalogue {
  private static final Pattern KEY = Pattern.compile("(hive|tez|mapred|mapreduce)(\\.[\\w-]+)+");
  private static final Pattern PLUGIN =
      Pattern.compile("[\\w.]+(InputFormat|OutputFormat|Codec|TxnManager|LockManager)");

  private static final class Key {
    String type = "", standard = "", successor = "";
    final Set<String> declared = new TreeSet<>(), tolerated = new TreeSet<>();
    final Set<String> allowed = new TreeSet<>(), enforced = new TreeSet<>();
  }

  private final Map<String, Key> keys = new TreeMap<>();
  private final Set<String> classes = new TreeSet<>();

  public static void main(String[] args) throws Exception {
    Catalogue catalogue = new Catalogue();
    catalogue.hadoopDefaults();
    catalogue.tezDefaults();
    for (Path jar : list(Path.of(args[0], "engines"))) {
      catalogue.scan(jar, "");
    }
    // Oldest first, so that the newest type and default stand.
    for (Path jar : list(Path.of(args[0], "hive"))) {
      String major = jar.getFileName().toString().replaceAll("hive-exec-(\\d+).*", "$1");
      catalogue.hiveDeclarations(jar, major);
      catalogue.scan(jar, major);
    }
    catalogue.hadoopRenamings();
    catalogue.write(Path.of(args[1]));
  }

  private static List<Path> list(Path folder) throws Exception {
    try (var files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }

  private static Object field(Object owner, String name) throws Exception {
    Class<?> type = owner instanceof Class<?> given ? given : owner.getClass();
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field.get(owner);
    } catch (NoSuchFieldException absentInThisVersion) {
      return null;
    }
  }

  private Key key(String name) {
    return keys.computeIfAbsent(name, unused -> new Key());
  }

  private static String typeOf(Class<?> type) {
    return switch (type.getSimpleName()) {
      case "Boolean" -> "boolean";
      case "Integer" -> "int";
      case "Long" -> "long";
      case "Float", "Double" -> "float";
      default -> "string";
    };
  }

  /** Other defaults are paths and lists, some of which depend on the machine that runs this. */
  private static String plain(Object value) {
    return value != null && value.toString().matches("[\\w.-]{1,24}") ? value.toString() : "";
  }

  /** Hadoop declares no types, so its defaults must tell. */
  private void hadoopDefaults() {
    Configuration defaults = new Configuration(false);
    List.of("core", "mapred", "yarn").forEach(name -> defaults.addResource(name + "-default.xml"));
    for (Map.Entry<String, String> entry : defaults) {
      if (entry.getKey().matches("(mapreduce|yarn\\.app\\.mapreduce|yarn\\.scheduler)\\..*")) {
        Key key = key(entry.getKey());
        key.standard = plain(entry.getValue());
        key.type = key.standard.matches("true|false") ? "boolean" : key.standard.matches("-?[\\d.]+") ? "float" : "string";
      }
    }
  }

  /** Tez names each key in a constant X, and its default in X_DEFAULT. */
  private void tezDefaults() throws Exception {
    for (Class<?> owner : List.of(TezConfiguration.class, TezRuntimeConfiguration.class, TezSplitGrouper.class)) {
      for (Field constant : owner.getFields()) {
        if (Modifier.isStatic(constant.getModifiers()) && constant.get(null) instanceof String name
            && KEY.matcher(name).matches()) {
          Object standard = field(owner, constant.getName() + "_DEFAULT");
          key(name).type = standard == null ? "" : typeOf(standard.getClass());
          key(name).standard = plain(standard);
        }
      }
    }
  }

  private void hiveDeclarations(Path jar, String major) throws Exception {
    try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
      for (Object variable : loader.loadClass("org.apache.hadoop.hive.conf.HiveConf$ConfVars").getEnumConstants()) {
        String name = (String) field(variable, "varname");
        Key key = key(name);
        String type = typeOf((Class<?>) field(variable, "valClass"));
        // A key that once took a number and now takes 10s or 1Gb is checked as neither.
        key.type = key.declared.isEmpty() || key.type.equals(type) || !type.equals("string") && !key.type.equals("string")
            ? type : "string";
        key.standard = plain(field(variable, "defaultExpr"));
        if (name.startsWith("hive.")) {
          key.declared.add(major);
        }
        Object validator = field(variable, "validator");
        if (validator != null && validator.getClass().getSimpleName().equals("StringSet")) {
          ((Collection<?>) field(validator, "expected")).forEach(value -> key.allowed.add(value.toString()));
          key.enforced.add(major);
        } else {
          key.allowed.clear();
          key.enforced.clear();
        }
        if (field(variable, "altName") instanceof String old && !old.equals(name)) {
          key(old).successor = name;
        }
      }
    }
  }

  /** Finds the keys that code reads and no table declares, and the classes that a key can name. */
  private void scan(Path jar, String major) throws Exception {
    Jars.eachClass(jar, (owner, texts) -> {
      if (PLUGIN.matcher(owner).matches()) {
        classes.add(owner);
      }
      for (String text : texts) {
        if (!KEY.matcher(text).matches()) {
          continue;
        }
        Key key = key(text);
        // SET also accepts the hive.* names in these two tables.
        if (owner.matches(".*\\.(OrcConf|MetastoreConf\\$ConfVars)") && text.startsWith("hive.")) {
          key.declared.add(major);
        }
        // SetProcessor lists the removed keys that SET still accepts.
        if (owner.endsWith(".SetProcessor") && !key.declared.contains(major)) {
          key.tolerated.add(major);
        }
      }
    });
  }

  private void hadoopRenamings() throws Exception {
    ConfigUtil.loadResources();
    HdfsConfiguration.init();
    Object context = ((AtomicReference<?>) field(Configuration.class, "deprecationContext")).get();
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) field(context, "deprecatedKeyMap")).entrySet()) {
      String successor = ((String[]) field(entry.getValue(), "newKeys"))[0];
      key((String) entry.getKey()).successor = successor;
      key(successor);
    }
  }

  private void write(Path folder) throws Exception {
    List<String> lines = new ArrayList<>();
    keys.forEach((name, key) -> lines.add(String.join("\t", name, key.type, String.join("", key.declared), key.standard,
        String.join(",", key.allowed), key.successor, String.join("", key.tolerated), String.join("", key.enforced))
        .stripTrailing()));
    Files.write(folder.resolve("keys.tsv"), lines);
    Files.write(folder.resolve("classes.tsv"), classes);
  }
}
