// Run one of ELKI's algorithms again and again in one JVM, so that it is timed warm, as we are.
// usage: java -cp elki.jar WarmElki.java SECONDS CLASS ELKI_OPTION...
// Prints the fastest run's seconds, and then the rows of each cluster, a cluster a line.

import de.lmu.ifi.dbs.elki.algorithm.Algorithm;
import de.lmu.ifi.dbs.elki.data.Cluster;
import de.lmu.ifi.dbs.elki.data.Clustering;
import de.lmu.ifi.dbs.elki.data.type.TypeUtil;
import de.lmu.ifi.dbs.elki.database.Database;
import de.lmu.ifi.dbs.elki.database.StaticArrayDatabase;
import de.lmu.ifi.dbs.elki.database.ids.DBIDIter;
import de.lmu.ifi.dbs.elki.database.ids.DBIDRange;
import de.lmu.ifi.dbs.elki.utilities.optionhandling.parameterization.SerializedParameterization;
import java.util.Arrays;

public class WarmElki {
  public static void main(String[] arguments) throws Exception {
    double budget = Double.parseDouble(arguments[0]);
    Class<? extends Algorithm> kind = Class.forName(arguments[1]).asSubclass(Algorithm.class);
    String[] options = Arrays.copyOfRange(arguments, 2, arguments.length);
    Database points = new SerializedParameterization(options).tryInstantiate(StaticArrayDatabase.class);
    points.initialize();

    Clustering<?> found = null;
    double spent = 0, fastest = Double.POSITIVE_INFINITY;
    for (int runs = 0; runs < 2 || spent < budget; runs++) {
      Algorithm algorithm = new SerializedParameterization(options).tryInstantiate(kind);
      long start = System.nanoTime();
      found = (Clustering<?>) algorithm.run(points);
      double seconds = (System.nanoTime() - start) / 1e9;
      spent += seconds;
      fastest = Math.min(fastest, seconds);
    }

    System.out.println(fastest);
    DBIDRange rows = (DBIDRange) points.getRelation(TypeUtil.NUMBER_VECTOR_FIELD).getDBIDs();
    for (Cluster<?> cluster : found.getAllClusters()) {
      if (cluster.isNoise()) continue;
      StringBuilder line = new StringBuilder();
      for (DBIDIter member = cluster.getIDs().iter(); member.valid(); member.advance()) {
        line.append(rows.getOffset(member)).append(' ');
      }
      System.out.println(line);
    }
  }
}
