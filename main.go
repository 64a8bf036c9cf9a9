// Command terraform-provider-gitops is the Terraform provider for GitOps applications.
// Given arguments, it runs one of the commands in internal/cli.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cli"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/decrypt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/provider"
	_ "github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/headroom"
)

// version is set when a release is built.
var version = "dev"

func main() {
	if cli.IsCommand(os.Args[1:]) {
		os.Exit(runCommand())
	}
	debug := flag.Bool("debug", false, "wait for Terraform to attach, for use with a debugger")
	flag.Parse()
	provider.SilenceUnreadLogs()
	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	newServer := func() tfprotov6.ProviderServer { return provider.NewServer(version, decrypt.New()) }
	err := tf6server.Serve("registry.terraform.io/terraformprovidergitops/gitops", newServer, options...)
	if err != nil {
		log.Fatal(err)
	}
}

func runCommand() int {
	// The first signal ends git's processes. A second one, as for a read that blocks, ends this one.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return cli.Run(ctx, os.Args[1:], cli.Process{Version: version, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
}
