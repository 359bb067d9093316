package architecture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/userfile"
)

// nullable is a text that is null in JSON when it is empty.
type nullable string

func (n nullable) MarshalJSON() ([]byte, error) {
	if n == "" {
		return []byte("null"), nil
	}
	return jsonfile.Text(string(n)).AppendCompact(nil), nil
}

// Exception sets findings aside until a date. Every selector that it has must match.
type Exception struct {
	ID          string   `json:"id"`
	RuleID      nullable `json:"ruleId"`
	Fingerprint nullable `json:"fingerprint"`
	Files       []string `json:"files"`
	Reason      string   `json:"reason"`
	Owner       string   `json:"owner"`
	CreatedAt   string   `json:"createdAt"`
	ExpiresAt   string   `json:"expiresAt"`
	Status      Status   `json:"status"`
	RevokedAt   string   `json:"revokedAt,omitempty"`
	// OnlyTheseFiles keeps a finding that gathers unrelated files from being excused for one of them, as the npm
	// tool's are.
	OnlyTheseFiles bool `json:"onlyTheseFiles,omitempty"`
}

// Expired reports whether an exception that was never revoked has run out.
func (e Exception) Expired(now time.Time) bool {
	until, _ := parseDate(e.ExpiresAt)
	return e.Status == Active && until.Before(now)
}

// monthFirst is read as the npm tool read it, and refused in a new exception.
const monthFirst = "1/2/2006"

// parseDate reads the usual forms among those that JavaScript does. Without a zone, the time is UTC.
func parseDate(text string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
		"2006-01-02T15:04Z07:00", "2006-01-02T15:04",
		time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04", "2006-1-2", "2006/1/2", monthFirst, "2006-01",
		"2006", time.RFC1123, time.RFC1123Z, time.UnixDate,
		"January 2, 2006", "Jan 2, 2006", "January 2 2006", "Jan 2 2006", "2 January 2006", "2 Jan 2006"} {
		if t, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func (f field) date(into *string) {
	if !f.is(jsonfile.String, "a date") {
		return
	}
	if _, ok := parseDate(f.value.Text); !ok {
		f.refuse("must be a date such as 2030-06-30, not %q", f.value.Text)
	}
	*into = f.value.Text
}

// Exceptions is the content of ExceptionsFile.
type Exceptions struct {
	Source `json:"-"`

	Version int         `json:"version"`
	List    []Exception `json:"exceptions"`
}

// ReadExceptions returns none for a missing file.
func ReadExceptions(file string) Exceptions {
	all := Exceptions{Source: Source{File: file}, Version: version, List: []Exception{}}
	value, ok := all.read()
	list := all.top(value)

	if value.Kind != jsonfile.Array { // the npm tool's check also took a bare list
		if !ok || !list.object("version exceptions") {
			return all
		}
		list.key("version").required().version()
		list = list.key("exceptions")
		if !list.present {
			list.refuse("is required")
		}
	}

	for _, item := range list.items() {
		if item.object("") {
			all.List = append(all.List, readException(item))
		}
	}
	return all
}

func readException(f field) Exception {
	e := Exception{Files: []string{}, RevokedAt: f.key("revokedAt").value.Text}
	f.key("id").required().text(&e.ID)
	f.key("ruleId").text((*string)(&e.RuleID))
	f.key("fingerprint").text((*string)(&e.Fingerprint))
	if e.RuleID == "" && e.Fingerprint == "" {
		f.refuse("needs a ruleId or a fingerprint")
	}

	f.key("files").texts(&e.Files)
	f.key("onlyTheseFiles").boolean(&e.OnlyTheseFiles)
	f.key("reason").required().text(&e.Reason)
	f.key("owner").required().text(&e.Owner)
	f.key("createdAt").required().date(&e.CreatedAt)
	f.key("expiresAt").required().date(&e.ExpiresAt)
	choose(f.key("status").required(), &e.Status, Active, Revoked)
	return e
}

// ExceptionRequest asks for a new exception. Expires is a date, or a number of days such as 30d. ID may be empty.
type ExceptionRequest struct {
	ID, RuleID, Fingerprint string
	Files                   []string
	Reason, Owner, Expires  string
}

// AddException appends an exception to the project's file.
func (p Project) AddException(storeHome string, r ExceptionRequest, now time.Time) (e Exception, err error) {
	if _, err := time.Parse(monthFirst, r.Expires); err == nil {
		return e, fmt.Errorf("the date %s can be read in two ways: write it as year-month-day", r.Expires)
	}

	if number, isSpan := strings.CutSuffix(r.Expires, "d"); isSpan {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			r.Expires = timestamp(now.AddDate(0, 0, int(days)))
		}
	}

	value, err := valueOf(Exception{
		ID:             cmp.Or(r.ID, "arch_exception_"+shortHash(fmt.Appendf(nil, "%q %d", r, now.UnixNano()), 12)),
		RuleID:         nullable(r.RuleID),
		Fingerprint:    nullable(r.Fingerprint),
		Files:          r.Files,
		OnlyTheseFiles: len(r.Files) > 0,
		Reason:         r.Reason,
		Owner:          r.Owner,
		CreatedAt:      timestamp(now),
		ExpiresAt:      r.Expires,
		Status:         Active,
	})
	if err != nil {
		return e, err
	}

	given := Source{File: "the exception"}
	e = readException(given.top(value))
	if given.Err() != nil {
		return e, given.Err()
	}

	return e, p.edit(storeHome, ExceptionsFile, func(j *userfile.JSON) error {
		all := ReadExceptions(p.Path(ExceptionsFile))
		if slices.ContainsFunc(all.List, func(other Exception) bool { return other.ID == e.ID }) {
			return fmt.Errorf("there is an exception %s already: choose another id", e.ID)
		}
		return cmp.Or(all.Err(), j.Set(userfile.Path{"version"}, version), j.Append(userfile.Path{"exceptions"}, e))
	})
}

// RevokeException ends the exception with this id, or with the only id that holds it.
func (p Project) RevokeException(storeHome, id string, now time.Time) (e Exception, err error) {
	err = p.edit(storeHome, ExceptionsFile, func(j *userfile.JSON) error {
		all := ReadExceptions(p.Path(ExceptionsFile))
		whole, err := all.find(id)
		if err != nil {
			return err
		}

		for i, other := range all.List { // the npm tool let several have one id
			if other.ID != whole {
				continue
			}

			e = other
			if e.Status != Revoked {
				e.Status = Revoked
				e.RevokedAt = timestamp(now)
				at := userfile.Path{"exceptions"}.At(i)
				err = errors.Join(err, j.Set(at.Key("status"), e.Status), j.Set(at.Key("revokedAt"), e.RevokedAt))
			}
		}

		return err
	})
	return e, err
}

func (all Exceptions) find(part string) (id string, err error) {
	var found []string
	for _, e := range all.List {
		if e.ID == part {
			return part, all.Err()
		}
		if part != "" && strings.Contains(e.ID, part) {
			found = append(found, e.ID)
		}
	}

	switch {
	case all.Err() != nil:
		return "", all.Err()
	case len(found) == 0:
		return "", fmt.Errorf("no exception has the id %q: `agent-kernel architecture exception list` shows them", part)
	case len(found) > 1:
		return "", fmt.Errorf("%q could be any of %s: give more of the id", part, strings.Join(found, ", "))
	}
	return found[0], nil
}

func (e Exception) reaches(f Finding, files globs) bool {
	if e.OnlyTheseFiles && (f.imports != nil || f.Type == MissingContract) {
		return !slices.ContainsFunc(f.Files, func(file string) bool { return !files.match(file) })
	}
	return slices.ContainsFunc(f.Files, files.match)
}

// withoutExcused takes from a finding about a package the imports that an exception covers, and returns one of those
// exceptions.
func (f Finding) withoutExcused(excuse func(Finding) (Exception, bool)) (rest Finding, by Exception) {
	rest = f
	rest.imports = nil
	rest.Locations = nil

	for _, i := range f.imports {
		one := f
		one.Files = []string{i.From}
		if e, excused := excuse(one); excused {
			by = e
		} else {
			rest.imports = append(rest.imports, i)
			rest.Locations = append(rest.Locations, Location{i.From, i.Line, i.Specifier})
		}
	}

	return rest, by
}

// Excuser returns a function that finds the exception in force for a finding, if there is one.
func (all Exceptions) Excuser(now time.Time) func(Finding) (Exception, bool) {
	inForce := slices.DeleteFunc(slices.Clone(all.List), func(e Exception) bool {
		return e.Status != Active || e.Expired(now)
	})
	files := make([]globs, len(inForce))
	for i, e := range inForce {
		files[i] = compile(e.Files)
	}

	excuse := func(f Finding, fingerprints ...string) (Exception, bool) {
		for i, e := range inForce {
			if (e.RuleID == "" || string(e.RuleID) == f.RuleID) &&
				(e.Fingerprint == "" || slices.Contains(fingerprints, string(e.Fingerprint))) &&
				(len(e.Files) == 0 || e.reaches(f, files[i])) {
				return e, true
			}
		}
		return Exception{}, false
	}

	return func(f Finding) (e Exception, found bool) {
		if len(inForce) == 0 {
			return e, false
		}

		e, found = excuse(f, append(slices.Clip(f.aliases), f.Fingerprint)...)
		if found || f.parts == nil {
			return e, found
		}

		for part := range f.parts {
			e, found = excuse(f, part)
			if !found {
				break
			}
		}
		return e, found
	}
}
