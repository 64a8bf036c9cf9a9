# These stand in for your cloud's resources, such as aws_eks_cluster and aws_iam_role.
# Like those, their outputs are unknown until they have been applied.

variable "cluster" {
  description = "The address and the authority of a cluster."
  type        = object({ host = string, ca_certificate = string })
}

variable "token" {
  description = "A token of one of its administrators."
  type        = string
  sensitive   = true
}

variable "role_name" {
  description = "The role with which external-dns changes DNS records."
  type        = string
  default     = "external-dns"
}

resource "terraform_data" "cluster" {
  input = var.cluster
}

resource "terraform_data" "dns_role" {
  input = "arn:aws:iam::111122223333:role/${var.role_name}"
}
