"""Figures and pages made from the analyses."""
