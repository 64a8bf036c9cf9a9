package planfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// planLog is what a report needs of the output of terraform plan -json.
type planLog struct {
	diagnostics []diagnostic
	// planned holds the addresses of the resources that change.
	planned map[string]bool
	// hasEnded reports that the log goes on to the plan's summary, or to an error.
	hasEnded bool
}

type diagnostic struct {
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	Address  string `json:"address"`
}

// logMessage is one line of that output.
type logMessage struct {
	Level      string     `json:"@level"`
	Type       string     `json:"type"`
	Diagnostic diagnostic `json:"diagnostic"`
	Change     struct {
		Resource struct {
			Address string `json:"addr"`
		} `json:"resource"`
	} `json:"change"`
}

const howToLog = "Give --log the output of the run that has saved the plan: terraform plan -json -out=tfplan > plan.log"

// decodeLog passes over the lines that a wrapper or standard error has put between Terraform's messages. It refuses a
// message that it cannot read, which may have been a warning.
func decodeLog(file string, data []byte) (*planLog, error) {
	text, err := object.ReadText(file, data)
	if err != nil {
		return nil, err
	}
	log := &planLog{planned: map[string]bool{}}
	at, hasMessages := object.Origin{File: file}, false
	for line := range bytes.Lines(text) {
		at.Line++
		// A CI system may put the time before a message. setup-terraform's wrapper repeats all of them after "::".
		start := bytes.Index(line, []byte(`{"@level"`))
		if start > 0 && !bytes.HasPrefix(line, []byte("::")) {
			line = line[start:]
		}
		if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) {
			continue
		}
		var message logMessage
		if json.Unmarshal(line, &message) != nil {
			return nil, hint.With(fmt.Errorf("%s: this line is not one whole message of Terraform's", at), howToLog)
		}
		hasMessages = hasMessages || message.Level != ""
		log.add(message)
	}
	switch {
	case !hasMessages:
		err = errors.New("this is not the output of terraform plan -json")
	case !log.hasEnded:
		err = errors.New("the log is cut short: it has neither the plan's summary nor an error")
	default:
		return log, nil
	}
	return nil, hint.With(fmt.Errorf("%s: %w", file, err), howToLog)
}

func (l *planLog) add(message logMessage) {
	switch message.Type {
	case "diagnostic":
		l.diagnostics = append(l.diagnostics, message.Diagnostic)
		l.hasEnded = l.hasEnded || message.Diagnostic.Severity == "error"
	case "planned_change":
		l.planned[message.Change.Resource.Address] = true
	case "change_summary":
		l.hasEnded = true
	}
}
