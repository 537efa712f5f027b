package weka.classifiers.incomplete;

import weka.core.WeightedInstancesHandler;

/** weka-bridge's learner blend. */
public class Blend extends SeededPythonClassifier implements WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  public static void main(String[] args) {
    runClassifier(new Blend(), args);
  }

  @Override
  String learner() {
    return "blend";
  }

  @Override
  Parameter[] parameters() {
    return new Parameter[] {SEED};
  }

  public String globalInfo() {
    return "Pools several kinds of model, such as regressions, trees and mixtures, each "
        + "calibrated on training rows that it did not see. Each has its own way with missing "
        + "values, which count as evidence where they are not random.";
  }
}
