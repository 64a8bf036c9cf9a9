// Package browser drives a headless Chromium through its debugging pipe.
package browser

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/child"
)

const replyTimeout = 2 * time.Minute

// Browser has one page open.
type Browser struct {
	// Events holds what the page has reported so far, such as its requests and errors.
	Events []Message

	process           *child.Process
	commands, replies *os.File
	reader            *bufio.Reader
	session           string
	lastID            int
}

// Message is a reply or an event of the DevTools protocol.
type Message struct {
	ID             int
	Method         string
	Params, Result json.RawMessage
	Error          *struct{ Message string }
}

// Find returns the path of the browser, or says how to get one.
func Find() (string, error) {
	for _, name := range []string{os.Getenv("CHROME_BIN"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no browser was found: install Chromium (on Debian, apt-get install chromium), " +
		"or set CHROME_BIN to Chrome's path")
}

// Start starts a browser with its profile in dir, which must be empty.
func Start(dir string) (*Browser, error) {
	path, err := Find()
	if err != nil {
		return nil, err
	}
	args := strings.Fields("--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run " +
		"--disable-background-networking --disable-component-update --disable-sync --disable-dev-shm-usage")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it.
	}
	theirCommands, commands, err1 := os.Pipe()
	replies, theirReplies, err2 := os.Pipe()
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	command := exec.Command(path, append(args, "--user-data-dir="+dir, "about:blank")...)
	command.ExtraFiles = []*os.File{theirCommands, theirReplies}
	process, err := child.Start(command)
	if err = errors.Join(err, theirCommands.Close(), theirReplies.Close()); err != nil {
		return nil, err
	}
	b := &Browser{process: process, commands: commands, replies: replies, reader: bufio.NewReader(replies)}
	var page struct{ TargetID, SessionID string }
	if err = b.Call("Target.createTarget", map[string]any{"url": "about:blank"}, &page); err == nil {
		err = b.Call("Target.attachToTarget", map[string]any{"targetId": page.TargetID, "flatten": true}, &page)
	}
	b.session = page.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		if err == nil {
			err = b.Call(domain+".enable", nil, nil)
		}
	}
	if err != nil {
		b.Stop()
		return nil, fmt.Errorf("starting %s: %w", path, err)
	}
	return b, nil
}

// Stop ends the browser.
func (b *Browser) Stop() {
	b.session = ""
	_ = b.Call("Browser.close", nil, nil) // It may be gone before it answers.
	for deadline := time.Now().Add(10 * time.Second); !b.process.Exited() && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	b.process.Kill()
	_ = b.commands.Close()
	_ = b.replies.Close()
}

// Call runs a method of the protocol, and decodes its answer into result unless that is nil.
func (b *Browser) Call(method string, params map[string]any, result any) error {
	b.lastID++
	request, err := json.Marshal(struct {
		ID      int            `json:"id"`
		Session string         `json:"sessionId,omitempty"`
		Method  string         `json:"method"`
		Params  map[string]any `json:"params,omitempty"`
	}{b.lastID, b.session, method, params})
	if err == nil {
		_, err = b.commands.Write(append(request, 0))
	}
	var reply Message
	for err == nil && reply.ID != b.lastID {
		reply, err = b.receive()
	}
	if err == nil && reply.Error != nil {
		err = fmt.Errorf("%s: %s", method, reply.Error.Message)
	} else if err == nil && result != nil {
		err = json.Unmarshal(reply.Result, result)
	}
	return err
}

func (b *Browser) receive() (message Message, err error) {
	deadlineErr := b.replies.SetReadDeadline(time.Now().Add(replyTimeout))
	text, err := b.reader.ReadBytes(0)
	if err = cmp.Or(deadlineErr, err); err != nil {
		return message, err
	}
	err = json.Unmarshal(text[:len(text)-1], &message)
	if message.Method != "" {
		b.Events = append(b.Events, message)
	}
	return message, err
}

// Open loads a page, and forgets the events before it.
func (b *Browser) Open(url string) error {
	b.Events = nil
	err := b.Call("Page.navigate", map[string]any{"url": url}, nil)
	for state, deadline := "", time.Now().Add(replyTimeout); err == nil && state != url+" complete"; {
		state, err = b.Evaluate("location.href + ' ' + document.readyState")
		if time.Now().After(deadline) {
			err = fmt.Errorf("%s did not load: %s", url, state)
		}
	}
	return err
}

// Evaluate returns the value of a JavaScript expression, as text.
func (b *Browser) Evaluate(expression string) (string, error) {
	var answer struct {
		Result           struct{ Value, Description string }
		ExceptionDetails *struct{}
	}
	err := b.Call("Runtime.evaluate", map[string]any{"expression": "String(" + expression + ")"}, &answer)
	if err == nil && answer.ExceptionDetails != nil {
		err = fmt.Errorf("%s: %s", expression, answer.Result.Description)
	}
	return answer.Result.Value, err
}
