"""ARFF files, by Weka's grammar."""
