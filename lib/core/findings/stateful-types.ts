/** Resource types that hold data, and what is lost with them. */
export const STATEFUL: { types: string; noun: string; loses: string }[] = [
  {
    noun: "database",
    loses: "its data",
    types: `aws_db_instance aws_rds_cluster aws_rds_global_cluster aws_docdb_cluster aws_docdbelastic_cluster
      aws_neptune_cluster aws_redshift_cluster aws_redshiftserverless_namespace aws_elasticache_cluster
      aws_elasticache_replication_group aws_elasticache_serverless_cache aws_memorydb_cluster aws_opensearch_domain
      aws_elasticsearch_domain aws_timestreamwrite_database aws_qldb_ledger aws_keyspaces_keyspace aws_dsql_cluster
      aws_lightsail_database azurerm_*sql_server azurerm_*sql_database azurerm_*sql_flexible_server
      azurerm_*sql_flexible_database azurerm_postgresql_flexible_server_database azurerm_*sql_managed_instance
      azurerm_mssql_managed_database azurerm_mariadb_server azurerm_mariadb_database azurerm_cosmosdb_account
      azurerm_cosmosdb_*_database azurerm_redis_cache azurerm_kusto_cluster azurerm_kusto_database
      google_sql_database_instance google_sql_database google_spanner_instance google_spanner_database
      google_bigtable_instance google_alloydb_cluster google_firestore_database google_redis_instance
      google_bigquery_dataset postgresql_database mysql_database`,
  },
  {
    noun: "table",
    loses: "every item in it",
    types: `aws_dynamodb_table aws_dynamodb_global_table aws_timestreamwrite_table aws_keyspaces_table aws_s3tables_table
      azurerm_storage_table azurerm_cosmosdb_table azurerm_cosmosdb_sql_container azurerm_cosmosdb_mongo_collection
      google_bigquery_table google_bigtable_table`,
  },
  {
    noun: "bucket",
    loses: "every object in it",
    types: "aws_s3_bucket aws_s3_directory_bucket google_storage_bucket azurerm_storage_container",
  },
  { noun: "storage account", loses: "everything stored in it", types: "azurerm_storage_account" },
  {
    noun: "volume",
    loses: "its files",
    types: `aws_ebs_volume aws_efs_file_system aws_fsx_*_file_system aws_fsx_*_volume azurerm_managed_disk
      azurerm_storage_share azurerm_storage_data_lake_gen2_filesystem azurerm_netapp_volume google_compute_disk
      google_compute_region_disk google_filestore_instance kubernetes_persistent_volume kubernetes_persistent_volume_v1`,
  },
  {
    noun: "volume claim",
    loses: "the files on its volume, unless the volume is retained",
    types: "kubernetes_persistent_volume_claim kubernetes_persistent_volume_claim_v1",
  },
  {
    noun: "key",
    loses: "access to everything it encrypted",
    types: `aws_kms_key aws_kms_external_key aws_kms_replica_key azurerm_key_vault_key google_kms_crypto_key
      google_kms_crypto_key_version`,
  },
  {
    noun: "secret store",
    loses: "the secrets in it",
    types: "aws_secretsmanager_secret azurerm_key_vault google_secret_manager_secret",
  },
  {
    noun: "backup",
    loses: "the means to restore from it",
    types: `aws_backup_vault aws_glacier_vault aws_db_snapshot aws_db_cluster_snapshot aws_ebs_snapshot
      azurerm_recovery_services_vault azurerm_data_protection_backup_vault azurerm_snapshot google_compute_snapshot`,
  },
  {
    noun: "registry",
    loses: "its images",
    types: "aws_ecr_repository azurerm_container_registry google_artifact_registry_repository",
  },
  {
    noun: "queue or stream",
    loses: "the messages in it",
    types: `aws_sqs_queue aws_kinesis_stream aws_msk_cluster aws_mq_broker azurerm_servicebus_queue azurerm_eventhub
      azurerm_storage_queue google_pubsub_subscription`,
  },
  { noun: "user pool", loses: "its users", types: "aws_cognito_user_pool" },
  {
    noun: "cluster",
    loses: "its workloads and their stored state",
    types: "aws_eks_cluster azurerm_kubernetes_cluster google_container_cluster",
  },
  {
    noun: "namespace",
    loses: "everything in it, volume claims included",
    types: "kubernetes_namespace kubernetes_namespace_v1",
  },
  { noun: "resource group", loses: "everything in it", types: "azurerm_resource_group" },
  { noun: "project", loses: "everything in it", types: "google_project" },
];

/** The types that stand for these kinds when a manifest declares them. */
export const MANIFEST_KINDS = new Map([
  ["PersistentVolume", "kubernetes_persistent_volume"],
  ["PersistentVolumeClaim", "kubernetes_persistent_volume_claim"],
  ["Namespace", "kubernetes_namespace"],
]);
