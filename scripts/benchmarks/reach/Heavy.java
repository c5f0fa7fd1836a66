import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.cli.CliDriver;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hive.common.util.HiveStringUtils;

/** Prints, for each script, how many of its statements query a table, or -1 if Hive's own parser refuses one. */
public class Heavy {
  static final String COMMAND = "(?is)(!|(set|add|dfs|source|reset|reload|list|delete\\s+(jar|file)|quit|exit)\\b).*";

  public static void main(String[] paths) throws Exception {
    HiveConf conf = new HiveConf();
    for (String path : paths) {
      String script = new String(Files.readAllBytes(Path.of(path)), StandardCharsets.UTF_8);
      System.out.println(count(script.lines().filter(line -> !line.startsWith("--")).collect(Collectors.joining("\n")), conf));
    }
  }

  static int count(String script, HiveConf conf) {
    int heavy = 0;
    for (String piece : CliDriver.splitSemiColon(script)) {
      String statement = HiveStringUtils.removeComments(piece).trim();
      if (statement.isEmpty() || statement.matches(COMMAND)) {
        continue;
      }
      try {
        String tree = new ParseDriver().parse(statement, conf).getTree().toStringTree();
        boolean isQuery = tree.matches("(?s).*\\(tok_(tabref|update_table|delete_from) .*");
        heavy += isQuery && !tree.matches("(?s)\\(tok_(createview|explain) .*") ? 1 : 0;
      } catch (Exception refused) {
        return -1;
      }
    }
    return heavy;
  }
}
