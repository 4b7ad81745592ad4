"""What needs both a study and an analysis: its planned analysis, rehearsals and the demo."""
