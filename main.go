// Command terraform-provider-gitops is the Terraform provider for GitOps applications.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/provider"
)

// version is set when a release is built.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, for use with a debugger")
	flag.Parse()
	err := providerserver.Serve(context.Background(), provider.New(version), providerserver.ServeOpts{
		Address: "registry.terraform.io/terraformprovidergitops/gitops",
		Debug:   *debug,
	})
	if err != nil {
		log.Fatal(err)
	}
}
