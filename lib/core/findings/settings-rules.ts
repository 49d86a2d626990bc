import type { Finding } from "./model";

/**
 * A setting that deserves a look when it takes a risky value, or loses a safe one.
 * Values are lower-case patterns; one that starts with `=` is literal.
 */
export type SettingRule = {
  rule: string;
  severity: Finding["severity"];
  types: string;
  /** Dotted; a space separates alternatives. */
  paths: string;
  /** Why it matters. */
  risk: string;
} & ({ becomes: string[] } | { loses: string[] });

const PUBLIC = { rule: "public-storage", severity: "high" } as const;
const PROTECTION = { rule: "protection-off", severity: "high" } as const;
const ENCRYPTION = { rule: "encryption-off", severity: "high" } as const;
const ROLE = { rule: "iam-widened", severity: "high" } as const;

const ANYONE_READS = "Anyone on the internet may be able to read its data.";
const UNPROTECTED = "Nothing then stops it from being destroyed.";
const UNENCRYPTED = "Its data is no longer encrypted that way.";
const BLOCKS = "block_public_acls block_public_policy ignore_public_acls restrict_public_buckets";

export const SETTINGS: SettingRule[] = [
  {
    ...PUBLIC,
    types: "aws_s3_bucket aws_s3_bucket_acl aws_s3_object aws_s3_bucket_object",
    paths: "acl",
    becomes: ["public-read*", "authenticated-read"],
    risk: ANYONE_READS,
  },
  {
    ...PUBLIC,
    types: "aws_s3_bucket aws_s3_bucket_acl",
    paths: "grant.uri access_control_policy.grant.grantee.uri",
    becomes: ["*/allusers", "*/authenticatedusers"],
    risk: ANYONE_READS,
  },
  {
    ...PUBLIC,
    types: "aws_s3_*_public_access_block",
    paths: BLOCKS,
    loses: ["true"],
    risk: "An ACL or policy can then make the data public.",
  },
  {
    ...PUBLIC,
    types:
      "aws_db_instance aws_rds_cluster_instance aws_redshift_cluster aws_redshiftserverless_workgroup aws_dms_replication_instance aws_mq_broker",
    paths: "publicly_accessible",
    becomes: ["true"],
    risk: "It gets an address on the internet.",
  },
  {
    ...PUBLIC,
    types: "aws_db_snapshot aws_db_cluster_snapshot",
    paths: "shared_accounts",
    becomes: ["all"],
    risk: ANYONE_READS,
  },
  {
    ...PUBLIC,
    types: "azurerm_storage_container",
    paths: "container_access_type",
    becomes: ["blob", "container"],
    risk: ANYONE_READS,
  },
  {
    ...PUBLIC,
    types: "azurerm_storage_account",
    paths: "allow_nested_items_to_be_public allow_blob_public_access",
    loses: ["false"],
    risk: "Its containers can then be made public.",
  },
  {
    ...PUBLIC,
    types: "google_storage_* google_bigquery_* google_kms_* google_secret_manager_* google_artifact_registry_*",
    paths: "member members policy_data.bindings.members entity role_entity access.special_group access.iam_member",
    becomes: ["*allusers", "*allauthenticatedusers"],
    risk: ANYONE_READS,
  },
  {
    ...PUBLIC,
    types: "google_storage_bucket",
    paths: "public_access_prevention",
    loses: ["enforced"],
    risk: "The bucket can then be made public.",
  },
  {
    rule: "open-ingress",
    severity: "medium",
    types: "azurerm_*",
    paths: "public_network_access_enabled",
    loses: ["false"],
    risk: "It can then be reached from the internet.",
  },
  {
    rule: "open-ingress",
    severity: "medium",
    types: "azurerm_storage_account* azurerm_key_vault",
    paths: "default_action network_rules.default_action network_acls.default_action",
    loses: ["deny"],
    risk: "It can then be reached from any network.",
  },
  {
    rule: "open-ingress",
    severity: "medium",
    types: "aws_eks_cluster",
    paths: "vpc_config.endpoint_public_access",
    loses: ["false"],
    risk: "Its API can then be reached from the internet.",
  },
  {
    rule: "open-ingress",
    severity: "medium",
    types: "google_cloud*_iam_*",
    paths: "member members policy_data.bindings.members",
    becomes: ["allusers", "allauthenticatedusers"],
    risk: "Anyone on the internet can call it.",
  },

  {
    ...PROTECTION,
    types: "*",
    paths:
      "deletion_protection deletion_protection_enabled enable_deletion_protection delete_protection disable_api_termination termination_protection purge_protection_enabled settings.deletion_protection_enabled",
    loses: ["true", "active", "protected"],
    risk: UNPROTECTED,
  },
  {
    ...PROTECTION,
    types: "google_*",
    paths: "deletion_policy delete_protection_state",
    loses: ["prevent", "delete_protection_enabled"],
    risk: UNPROTECTED,
  },
  {
    ...PROTECTION,
    types: "azurerm_management_lock",
    paths: "lock_level",
    loses: ["cannotdelete", "readonly"],
    risk: "What it locked can then be deleted.",
  },
  {
    ...PROTECTION,
    types: "kubernetes_persistent_volume* kubernetes_storage_class*",
    paths: "spec.persistent_volume_reclaim_policy reclaim_policy",
    loses: ["retain"],
    risk: "Deleting a claim then deletes its data.",
  },
  {
    ...PROTECTION,
    severity: "medium",
    types: "aws_* google_*",
    paths: "force_destroy skip_final_snapshot",
    loses: ["false"],
    risk: "A later destroy then takes the data with it.",
  },
  {
    ...PROTECTION,
    severity: "medium",
    types:
      "aws_s3_bucket* aws_dynamodb_table google_storage_bucket google_sql_database_instance azurerm_storage_account",
    paths:
      "versioning.enabled versioning_configuration.status point_in_time_recovery.enabled settings.backup_configuration.enabled blob_properties.versioning_enabled",
    loses: ["true", "enabled"],
    risk: "Later changes to its data cannot be undone.",
  },
  {
    ...PROTECTION,
    severity: "medium",
    types: "aws_db_instance aws_rds_cluster",
    paths: "backup_retention_period",
    loses: ["1*", "2*", "3*", "4", "5", "6", "7", "8", "9"],
    risk: "Its automated backups are deleted.",
  },

  {
    ...ENCRYPTION,
    types: "*",
    paths:
      "encrypted storage_encrypted at_rest_encryption_enabled transit_encryption_enabled root_block_device.encrypted ebs_block_device.encrypted block_device_mappings.ebs.encrypted server_side_encryption.enabled encrypt_at_rest.enabled node_to_node_encryption.enabled domain_endpoint_options.enforce_https infrastructure_encryption_enabled encryption_at_host_enabled transparent_data_encryption_enabled https_traffic_only_enabled enable_https_traffic_only https_only ssl_enforcement_enabled settings.ip_configuration.require_ssl",
    loses: ["true"],
    risk: UNENCRYPTED,
  },
  {
    ...ENCRYPTION,
    types: "aws_ebs_encryption_by_default",
    paths: "enabled",
    loses: ["true"],
    risk: "New volumes are no longer encrypted.",
  },
  {
    ...ENCRYPTION,
    types: "aws_s3_bucket_server_side_encryption_configuration",
    paths: "rule.apply_server_side_encryption_by_default.sse_algorithm",
    loses: ["aws:kms*"],
    risk: "New objects are no longer encrypted with your key.",
  },
  {
    ...ENCRYPTION,
    types: "aws_kinesis_stream google_container_cluster google_sql_database_instance",
    paths: "encryption_type database_encryption.state settings.ip_configuration.ssl_mode",
    loses: ["kms", "encrypted*", "trusted_client*"],
    risk: UNENCRYPTED,
  },
  {
    ...ENCRYPTION,
    severity: "medium",
    types:
      "aws_sns_topic aws_sqs_queue aws_cloudwatch_log_group aws_cloudtrail google_storage_bucket azurerm_managed_disk",
    paths: "kms_master_key_id kms_key_id encryption.default_kms_key_name disk_encryption_set_id",
    loses: ["*"],
    risk: "Its data is no longer encrypted with your key.",
  },

  {
    ...ROLE,
    types: "aws_iam_* aws_ssoadmin_managed_policy_attachment",
    paths: "policy_arn managed_policy_arn managed_policy_arns",
    becomes: ["*/administratoraccess", "*/iamfullaccess", "*/poweruseraccess"],
    risk: "That grants control of the account.",
  },
  {
    ...ROLE,
    severity: "medium",
    types: "aws_iam_role aws_iam_user",
    paths: "permissions_boundary",
    loses: ["*"],
    risk: "Its permissions are no longer capped.",
  },
  {
    ...ROLE,
    types: "azurerm_role_assignment",
    paths: "role_definition_name",
    becomes: ["owner", "contributor", "user access administrator"],
    risk: "That grants control of everything in its scope.",
  },
  {
    ...ROLE,
    types: "azurerm_role_definition",
    paths: "permissions.actions",
    becomes: ["=*"],
    risk: "That allows every action.",
  },
  {
    ...ROLE,
    types: "google_project_iam_* google_folder_iam_* google_organization_iam_*",
    paths: "role policy_data.bindings.role",
    becomes: ["roles/owner", "roles/editor", "roles/resourcemanager.*admin", "roles/iam.securityadmin"],
    risk: "That grants control of everything in its scope.",
  },
  {
    ...ROLE,
    types: "google_project_iam_* google_folder_iam_* google_organization_iam_*",
    paths: "member members policy_data.bindings.members",
    becomes: ["allusers", "allauthenticatedusers"],
    risk: "That grants the role to everyone.",
  },
  {
    ...ROLE,
    types: "kubernetes_*role_binding*",
    paths: "role_ref.name",
    becomes: ["cluster-admin"],
    risk: "That grants control of everything in its scope.",
  },
  {
    ...ROLE,
    types: "kubernetes_*role kubernetes_*role_v1",
    paths: "rule.verbs rule.resources",
    becomes: ["=*"],
    risk: "A wildcard also covers whatever is added later.",
  },
];

/** Resources that are themselves the safeguard, so that destroying one turns it off. */
export const SAFEGUARDS = new Set([
  "aws_s3_bucket_public_access_block",
  "aws_s3_account_public_access_block",
  "aws_s3_bucket_server_side_encryption_configuration",
  "aws_ebs_encryption_by_default",
  "azurerm_management_lock",
]);
