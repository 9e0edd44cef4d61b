"""Files that are written from the code: CRDs, the chart's schema, dashboards and the reference page."""
