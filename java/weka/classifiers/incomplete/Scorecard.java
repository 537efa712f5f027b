package weka.classifiers.incomplete;

import weka.core.WeightedInstancesHandler;

/** weka-bridge's learner scorecard. */
public class Scorecard extends SeededPythonClassifier implements WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  private static final Parameter MAX_LINES =
      Parameter.whole("max_lines", 12, "The most lines that the card may have.");
  private static final Parameter POSITIVE =
      Parameter.text(
          "positive",
          "",
          "Of two classes, the one that the points count for. Leave it empty for the rarer.");

  public static void main(String[] args) {
    runClassifier(new Scorecard(), args);
  }

  @Override
  String learner() {
    return "scorecard";
  }

  @Override
  Parameter[] parameters() {
    return new Parameter[] {MAX_LINES, POSITIVE, SEED};
  }

  public String globalInfo() {
    return "A few lines of whole points to add up by hand, and a scale from points to "
        + "chances. The card says what each missing value scores.";
  }

  public int getMaxLines() { return Integer.parseInt(get(MAX_LINES)); }
  public void setMaxLines(int value) { set(MAX_LINES, value); }
  public String maxLinesTipText() { return MAX_LINES.help; }

  public String getPositive() { return get(POSITIVE); }
  public void setPositive(String value) { set(POSITIVE, value); }
  public String positiveTipText() { return POSITIVE.help; }
}
