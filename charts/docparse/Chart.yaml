apiVersion: v2
name: docparse
description: An operator that turns buckets of PDFs and scans into Markdown and JSON
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.33.0-0"
keywords: [pdf, ocr, markdown, operator]
