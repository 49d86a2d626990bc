apiVersion: v2
name: statehouse
description: A dashboard for Terraform and OpenTofu state, on your own bucket and PostgreSQL
type: application
version: 0.1.0
appVersion: "0.1.0"
