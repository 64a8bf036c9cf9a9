package gitserver

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

func (s *Server) startSSH() error {
	hostKey, _, err := newSSHKey()
	if err != nil {
		return err
	}
	clientKey, clientPEM, err := newSSHKey()
	if err != nil {
		return err
	}
	config := &ssh.ServerConfig{
		PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			if !bytes.Equal(key.Marshal(), clientKey.PublicKey().Marshal()) {
				return nil, errors.New("unknown key")
			}
			return &ssh.Permissions{}, nil
		},
	}
	config.AddHostKey(hostKey)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.sshAddress = listener.Addr().String()
	s.SSHPrivateKey = clientPEM
	s.KnownHosts = knownhosts.Line([]string{s.sshAddress}, hostKey.PublicKey()) + "\n"

	ctx, cancel := context.WithCancel(context.Background())
	s.stoppers = append(s.stoppers, cancel, func() { _ = listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serveSSH(ctx, connection, config)
		}
	}()
	return nil
}

func newSSHKey() (signer ssh.Signer, privatePEM string, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, "", err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, "", err
	}
	signer, err = ssh.NewSignerFromKey(key)
	return signer, string(pem.EncodeToMemory(block)), err
}

func (s *Server) serveSSH(ctx context.Context, connection net.Conn, config *ssh.ServerConfig) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = connection.Close() })

	_, channels, requests, err := ssh.NewServerConn(connection, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		if offered.ChannelType() != "session" {
			_ = offered.Reject(ssh.UnknownChannelType, "this server only runs git-upload-pack")
			continue
		}
		if channel, requests, err := offered.Accept(); err == nil {
			go s.serveChannel(ctx, channel, requests)
		}
	}
}

// serveChannel runs one command. Replies may fail: the client is then gone, and nobody is left to tell.
func (s *Server) serveChannel(ctx context.Context, channel ssh.Channel, requests <-chan *ssh.Request) {
	defer func() { _ = channel.Close() }()
	var protocol string
	for request := range requests {
		var variable struct{ Name, Value string }
		var run struct{ Command string }
		isVariable := request.Type == "env" && ssh.Unmarshal(request.Payload, &variable) == nil
		switch {
		case isVariable && variable.Name == "GIT_PROTOCOL":
			protocol = variable.Value
			_ = request.Reply(true, nil)
		case request.Type == "exec" && ssh.Unmarshal(request.Payload, &run) == nil:
			_ = request.Reply(true, nil)
			go ssh.DiscardRequests(requests)
			var exit struct{ Status uint32 }
			if err := s.uploadPack(ctx, channel, run.Command, protocol); err != nil {
				_, _ = fmt.Fprintln(channel.Stderr(), err)
				exit.Status = 1
			}
			_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(exit))
			return
		default:
			_ = request.Reply(false, nil)
		}
	}
}

func (s *Server) uploadPack(ctx context.Context, channel ssh.Channel, commandLine, protocol string) error {
	quotedPath, found := strings.CutPrefix(commandLine, "git-upload-pack ")
	if !found {
		return errors.New("this server only runs git-upload-pack")
	}
	repo := s.repoAt(withGitSuffix("/" + strings.Trim(quotedPath, "'/")))
	if repo == nil {
		return fmt.Errorf("repository %s not found", quotedPath)
	}
	command := exec.CommandContext(ctx, s.gitPath, "upload-pack", repo.Dir())
	command.Env = append(s.gitEnv(), "GIT_PROTOCOL="+protocol)
	command.Stdout, command.Stderr = channel, channel.Stderr()
	// With command.Stdin, Run would also wait for the client to close its side.
	stdin, err := command.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	}()
	return command.Run()
}
