package architecture

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/userfile"
)

// Status is the state of a contract or an exception.
type Status string

// The states.
const (
	Draft   Status = "draft"
	Active  Status = "active"
	Closed  Status = "closed"
	Revoked Status = "revoked"
)

// Contract says what one piece of work may change. It is the content of ContractFile.
type Contract struct {
	Source `json:"-"`

	Version                int      `json:"version"`
	Status                 Status   `json:"status"`
	Task                   string   `json:"task"`
	Owner                  string   `json:"owner"`
	AllowedFiles           []string `json:"allowedFiles"`
	ForbiddenFiles         []string `json:"forbiddenFiles"`
	ExpectedFiles          []string `json:"expectedFiles"`
	AllowedNewDependencies []string `json:"allowedNewDependencies"`
	RequiredTests          []string `json:"requiredTests"`
	Notes                  []string `json:"notes"`
	MaxFiles               int      `json:"maxFiles,omitempty"`
	CreatedAt              string   `json:"createdAt,omitempty"`
	UpdatedAt              string   `json:"updatedAt,omitempty"`
	ClosedAt               string   `json:"closedAt,omitempty"`
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func emptyContract(file string) Contract {
	return Contract{
		Source:                 Source{File: file},
		Version:                version,
		Status:                 Draft,
		Owner:                  "unassigned",
		AllowedFiles:           []string{},
		ForbiddenFiles:         []string{},
		ExpectedFiles:          []string{},
		AllowedNewDependencies: []string{},
		RequiredTests:          []string{},
		Notes:                  []string{},
	}
}

// ReadContract returns an empty draft for a missing file.
func ReadContract(file string) Contract {
	c := emptyContract(file)
	if value, ok := c.read(); ok {
		c.decode(c.top(value))
	}
	return c
}

func (c *Contract) decode(f field) {
	if !f.object("version status task owner allowedFiles forbiddenFiles expectedFiles allowedNewDependencies " +
		"requiredTests notes maxFiles createdAt updatedAt closedAt file") {
		return
	}

	f.key("version").expected().version()
	if status := f.key("status"); !status.present {
		status.doubt("is missing, so the contract is a draft and has no effect")
	}

	choose(f.key("status"), &c.Status, Draft, Active, Closed)
	if c.Status == Active {
		f.key("task").required().text(&c.Task)
	} else {
		f.key("task").expected().text(&c.Task)
	}

	if owner := f.key("owner").expected(); owner.present {
		owner.required().text(&c.Owner)
	}

	f.key("allowedFiles").expected().texts(&c.AllowedFiles)
	f.key("forbiddenFiles").expected().texts(&c.ForbiddenFiles)
	f.key("expectedFiles").expected().texts(&c.ExpectedFiles)
	f.key("allowedNewDependencies").expected().texts(&c.AllowedNewDependencies)
	f.key("requiredTests").expected().texts(&c.RequiredTests)
	f.key("notes").expected().texts(&c.Notes)
	f.key("maxFiles").count(&c.MaxFiles)
	c.CreatedAt = f.key("createdAt").value.Text
	c.UpdatedAt = f.key("updatedAt").value.Text
	c.ClosedAt = f.key("closedAt").value.Text
}

// valueOf lets what is about to be saved be checked by the code that will read it.
func valueOf(record any) (jsonfile.Value, error) {
	text, err := json.Marshal(record)
	if err != nil {
		return jsonfile.Value{}, err
	}
	return jsonfile.Parse(string(text))
}

// StartContract replaces the project's contract.
func (p Project) StartContract(given Contract, now time.Time) (Contract, error) {
	given.Version = version
	given.CreatedAt = timestamp(now)
	given.UpdatedAt = timestamp(now)
	value, err := valueOf(given)
	if err != nil {
		return given, err
	}

	c := emptyContract("the contract")
	c.decode(c.top(value))
	if c.Err() != nil {
		return c, c.Err()
	}
	return c, p.Save(ContractFile, c)
}

// CloseContract ends the project's contract, if it is still open.
func (p Project) CloseContract(storeHome string, now time.Time) (Contract, error) {
	c := ReadContract(p.Path(ContractFile))
	if c.Missing {
		return c, fmt.Errorf("there is no contract to close in %s: "+
			"`agent-kernel architecture contract init` starts one",
			p.Path(""))
	}
	if c.Err() != nil || c.Status == Closed {
		return c, c.Err()
	}

	c.Status = Closed
	c.UpdatedAt = timestamp(now)
	c.ClosedAt = timestamp(now)
	return c, p.edit(storeHome, ContractFile, func(j *userfile.JSON) error {
		return errors.Join(j.Set(userfile.Path{"status"}, c.Status), j.Set(userfile.Path{"updatedAt"}, c.UpdatedAt),
			j.Set(userfile.Path{"closedAt"}, c.ClosedAt))
	})
}
