// SPDX-License-Identifier: GPL-2.0

// usage: kmsg_rules CONFIG <MESSAGES
//
// Prints the reason and the text of each match of a node-problem-detector log monitor's rules.
// After each message, that program tries every pattern on the last bufferSize of them, trimmed
// and joined by newlines, and a match has to reach the end.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
)

type rule struct{ Type, Condition, Reason, Pattern string }

type monitor struct {
	Plugin, LogPath, Lookback, Source string
	BufferSize                        int
	Conditions                        []struct{ Type, Reason, Message string }
	Rules                             []rule
}

func (m monitor) allows(r rule) bool {
	for _, condition := range m.Conditions {
		if r.Type == "permanent" && r.Condition == condition.Type {
			return true
		}
	}
	return r.Type == "temporary"
}

func main() {
	var config monitor
	var window []string

	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&config); err != nil {
		log.Fatal(err)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		window = append(window, strings.TrimSpace(lines.Text()))
		if len(window) > config.BufferSize {
			window = window[1:]
		}
		for _, r := range config.Rules {
			if !config.allows(r) {
				log.Fatalf("%s has a bad type or condition", r.Reason)
			}
			found := regexp.MustCompile(r.Pattern + `\z`).FindString(strings.Join(window, "\n"))
			if found != "" {
				fmt.Printf("%s: %q\n", r.Reason, found)
			}
		}
	}
}
