"""The build, the recorded runs and the scorecard."""
