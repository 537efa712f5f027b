package weka.classifiers.incomplete;

import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformationHandler;
import weka.core.WeightedInstancesHandler;

/** weka-bridge's learner vdt. */
public class VDT extends PythonClassifier
    implements WeightedInstancesHandler, TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  private static final Parameter ESTIMATOR =
      Parameter.text(
          "estimator",
          "",
          "The base classifier of every node: one of weka-bridge's Python learners, "
              + "such as ila4. Leave it empty for the nearest neighbours.");
  private static final Parameter N_NEIGHBORS =
      Parameter.whole(
          "n_neighbors",
          3,
          "How many rows vote in the default base classifier, and the fewest that its"
              + " view may have.");
  private static final Parameter MIN_ROWS =
      Parameter.whole("min_rows", 10, "A node with fewer rows is a leaf.");
  private static final Parameter MIN_ENTROPY =
      Parameter.real(
          "min_entropy",
          0.32,
          "A node whose class entropy is under this many bits is a leaf.");
  private static final Parameter MIN_VIEW_SHARE =
      Parameter.real(
          "min_view_share",
          0.75,
          "The share of a node's rows that its view must keep to take a further "
              + "attribute. 0 is the paper's filter.");
  private static final Parameter SMOOTHING =
      Parameter.real(
          "smoothing",
          3.0,
          "The weight, in rows, of the parent's class distribution in a node's own.");
  private static final Parameter GAP_VOTE =
      Parameter.real(
          "gap_vote",
          0.7,
          "For a row that took an unknown branch, the share of its answer that comes from the "
              + "training rows nearest on the attributes that it has. 0 is the paper's tree.");

  public static void main(String[] args) {
    runClassifier(new VDT(), args);
  }

  @Override
  String learner() {
    return "vdt";
  }

  @Override
  Parameter[] parameters() {
    return new Parameter[] {
      ESTIMATOR, N_NEIGHBORS, MIN_ROWS, MIN_ENTROPY, MIN_VIEW_SHARE, SMOOTHING, GAP_VOTE
    };
  }

  public String globalInfo() {
    return "A tree of classifiers, each trained on a view: some attributes and the rows that"
        + " have them all. A row that misses one of them takes the unknown branch. Nothing "
        + "is imputed. See:\n\n"
        + getTechnicalInformation();
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    TechnicalInformation paper = new TechnicalInformation(TechnicalInformation.Type.ARTICLE);
    paper.setValue(Field.AUTHOR, "Hekai Huang and Hongzhi Wang and Ming Sun");
    paper.setValue(Field.YEAR, "2020");
    paper.setValue(Field.TITLE, "Incomplete data classification with view-based decision tree");
    paper.setValue(Field.JOURNAL, "Applied Soft Computing");
    paper.setValue(Field.VOLUME, "94");
    paper.setValue(Field.PAGES, "106437");
    return paper;
  }

  public String getEstimator() { return get(ESTIMATOR); }
  public void setEstimator(String value) { set(ESTIMATOR, value); }
  public String estimatorTipText() { return ESTIMATOR.help; }

  public int getNumNeighbors() { return Integer.parseInt(get(N_NEIGHBORS)); }
  public void setNumNeighbors(int value) { set(N_NEIGHBORS, value); }
  public String numNeighborsTipText() { return N_NEIGHBORS.help; }

  public int getMinRows() { return Integer.parseInt(get(MIN_ROWS)); }
  public void setMinRows(int value) { set(MIN_ROWS, value); }
  public String minRowsTipText() { return MIN_ROWS.help; }

  public double getMinEntropy() { return Double.parseDouble(get(MIN_ENTROPY)); }
  public void setMinEntropy(double value) { set(MIN_ENTROPY, value); }
  public String minEntropyTipText() { return MIN_ENTROPY.help; }

  public double getMinViewShare() { return Double.parseDouble(get(MIN_VIEW_SHARE)); }
  public void setMinViewShare(double value) { set(MIN_VIEW_SHARE, value); }
  public String minViewShareTipText() { return MIN_VIEW_SHARE.help; }

  public double getSmoothing() { return Double.parseDouble(get(SMOOTHING)); }
  public void setSmoothing(double value) { set(SMOOTHING, value); }
  public String smoothingTipText() { return SMOOTHING.help; }

  public double getGapVote() { return Double.parseDouble(get(GAP_VOTE)); }
  public void setGapVote(double value) { set(GAP_VOTE, value); }
  public String gapVoteTipText() { return GAP_VOTE.help; }
}
