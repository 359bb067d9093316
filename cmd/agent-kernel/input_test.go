package main

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

func TestMarkedInputIsDecoded(t *testing.T) {
	box := newSandbox(t)
	const text = "żółw 猫\r\nsecond line"

	inputs := []string{"\uFEFF" + text}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		must(t, err)
		inputs = append(inputs, encoded)
	}

	for _, input := range inputs {
		if saved := decoded[record](t, box.piped(input, "remember", "--json")); saved.Text != "żółw 猫\nsecond line" {
			t.Errorf("%q was saved as %q", input, saved.Text)
		}
	}
}

func TestInputPastItsLimitIsRefused(t *testing.T) {
	box := newSandbox(t)
	box.refused("limit is 4000", strings.Repeat("猫", 4001), "remember")
	box.refused("limit is 2000", strings.Repeat("x", 2001), "propose")
	box.refused("256 KiB", strings.Repeat("x", 1<<20), "remember")
	box.refused("64 MiB", strings.Repeat("x", kernel.MaxEvidenceBytes+1), "failure", "capture")
	box.piped(strings.Repeat("猫", 4000), "remember")
}

func TestALongLessonKeepsItsErrorAndFitsAProposal(t *testing.T) {
	box := newSandbox(t)
	noise := strings.Repeat("compiling another package\n", 5000)
	lesson := decoded[record](t, box.piped(noise+"error: linker `cc` not found\n"+noise,
		"failure", "capture", "--cause", strings.Repeat("Because. ", 400), "--fix", "Install gcc.", "--json"))
	proposal := decoded[record](t, box.ok("failure", "propose", lesson.ID, "--json"))
	contains(t, proposal.Text, "linker `cc` not found")
	contains(t, proposal.Text, "Install gcc.")
	if length := utf8.RuneCountInString(proposal.Text); length > memory.MaxProposalText {
		t.Errorf("the proposal has %d characters", length)
	}
}
