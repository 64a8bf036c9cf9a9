package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

// coldFetch renders one directory of a repository whose commit has 0.3 MB, and whose history has 50 MB.
func (s *stage) coldFetch(ctx context.Context) ([]result, error) {
	s.stopCluster()
	server, err := gitserver.Start(s.path(s.newName()))
	if err != nil {
		return nil, err
	}
	defer server.Stop()
	repo, err := server.NewRepo("acme/deploy")
	const commits, noiseSize = 200, 250_000
	for i := 0; i < commits && err == nil; i++ {
		noise := make([]byte, noiseSize)
		_, _ = rand.Read(noise) // it never fails
		_, err = repo.Commit(map[string]string{"app/objects.yaml": plainObjects, "data/noise.bin": string(noise)})
	}
	if err != nil {
		return nil, err
	}
	fetches := &series{name: string(gitops), run: func() (sample, error) {
		dir := s.path(s.newName())
		manifest := application("shop", fmt.Sprintf("repoURL: %q, path: app", repo.HTTPSURL()))
		if err := writeFiles(dir, map[string]string{"shop.yaml": manifest, "ca.pem": server.CACertificate}); err != nil {
			return sample{}, err
		}
		command := s.command(ctx, dir, s.provider, "render", "--cache-dir", "cache", "shop.yaml")
		command.Env = append(command.Env, "GIT_SSL_CAINFO="+filepath.Join(dir, "ca.pem"))
		cost, err := timed(command, "GREETING: hello")
		if err == nil {
			cost.fetched, err = packedBytes(filepath.Join(dir, "cache"))
		}
		return cost, err
	}}
	r := result{"Cold fetch, 50 MB of history", []*series{fetches}, []goal{fetchesLessThan(5_000_000)}}
	return []result{r}, alternate(s.runs, fetches)
}

// packedBytes returns the size of the packs under dir. Git keeps each as the server has sent it.
func packedBytes(dir string) (size int64, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".pack" {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}
