package redact

import "strings"

// isPublicValue reports whether a random value is one that its vendor means to be shipped to every client.
func (c candidate) isPublicValue() bool {
	return isPublishableKey(c.value) || isCheckoutSecret(c.value) || isPublicName(c.name()) ||
		c.isErrorTrackerKey() || c.isSiteSearchKey() || c.isDownloadToken()
}

// isPublishableKey knows the client keys of Stripe and Clerk, Supabase, PostHog, Mapbox, RevenueCat and
// Datadog, the public half of an age key, an Ethereum address, and the one key of Azure's storage emulator.
func isPublishableKey(value string) bool {
	isDatadog := len(value) == 35 && strings.HasPrefix(value, "pub") && hex.covers(value[3:])
	isChainAddress := len(value) == 42 && strings.HasPrefix(value, "0x") && hex.covers(value[2:])
	return isDatadog || isChainAddress || hasAnyPrefix(value,
		"pk_live_", "pk_test_", "sb_publishable_", "phc_", "pk.eyJ", "appl_", "goog_", "age1", "Eby8vdM02xNO")
}

// isCheckoutSecret knows what Stripe calls a client secret: it is sent to the browser, and is for one payment.
func isCheckoutSecret(value string) bool {
	return hasAnyPrefix(value, "pi_", "seti_", "src_", "order_", "cs_") && strings.Contains(value, "_secret_")
}

// isPublicName reports whether a name says that its value is for clients. One that also says secret is a mistake.
func isPublicName(name string) bool {
	if containsAny(name, "secret", "pass", "private", "admin", "server", "service", "personal") {
		return false
	}
	return hasAnyPrefix(name, "NEXT_PUBLIC_", "EXPO_PUBLIC_", "NUXT_PUBLIC_", "PUBLIC_") ||
		containsAny(name, "publishable", "publickeytoken", "anon_key", "anonkey", "site_key", "sitekey", "site-key", "docsearch") ||
		name == "gtm_auth" || (containsAny(name, "csrf", "xsrf") && hasSuffixFold(name, "token")) ||
		(containsAny(name, "algolia") && containsAny(name, "search")) ||
		(containsAny(name, "bugsnag", "amplitude", "mixpanel") && !containsAny(name, "auth"))
}

// isErrorTrackerKey knows the DSN of Sentry and its kin, on any host: a key with no password, and a project's number.
func (c candidate) isErrorTrackerKey() bool {
	address, isUser := strings.CutPrefix(c.after, "@")
	if !isUser || !strings.HasSuffix(c.before, "/") || !hex.covers(c.value) {
		return false
	}

	host := nameChars.skip(address, 0)
	path := host
	if at(address, host) == ':' {
		path = digit.skip(address, host+1)
	}
	project := address[path:(nameChars|slash).skip(address, path)]
	return containsAny(address[:host], "sentry") || (len(project) > 1 && digit.covers(project[1:]))
}

// isSiteSearchKey knows the search-only key in the settings of Algolia's DocSearch. Settings that upload an index
// look the same, but for what they say of writing.
func (c candidate) isSiteSearchKey() bool {
	settings := c.enclosingObject()
	return sameWords(c.name(), "apiKey") && containsAny(settings, "indexName", "index_name") &&
		containsAny(c.before+c.after, "algolia", "docsearch") && !containsAny(settings, "admin", "queries", "write")
}

// isDownloadToken knows the link to a file in Firebase Storage, which is how a page shows that file to anyone.
func (c candidate) isDownloadToken() bool {
	return strings.HasSuffix(c.before, "token=") && containsAny(c.urlBefore(), "firebasestorage.", "?alt=media&")
}

// isGoogleClientKey tells the keys of Firebase apps and of maps from Google's other keys. All have the same form, so
// only the place can tell.
func (c candidate) isGoogleClientKey() bool {
	name := c.name()
	switch {
	case !strings.HasPrefix(c.value, "AIza"), containsAny(name, "gemini", "genai", "server", "secret", "admin"):
		return false
	case containsAny(name, "firebase", "android.geo.", "android.maps.", "crash_reporting"), name == "current_key",
		containsAny(name, "map") && isPublicName(name),
		containsAny(c.urlBefore(), "maps.googleapis.com/maps/api/js", "google.com/maps/embed"):
		return true
	case strings.HasSuffix(strings.TrimSpace(c.before), "<string>"):
		return name == "API_KEY" && containsAny(c.before+c.after, "GCM_SENDER_ID", "GOOGLE_APP_ID")
	}
	return sameWords(name, "apiKey") &&
		containsAny(c.enclosingObject(), "authDomain", "messagingSenderId", "storageBucket", ".firebaseio.com")
}

// enclosingObject returns the text between the nearest braces, less the value.
func (c candidate) enclosingObject() string {
	after := c.after
	if end := strings.IndexAny(after, "{}"); end >= 0 {
		after = after[:end]
	}
	return c.before[strings.LastIndexAny(c.before, "{}")+1:] + after
}

// urlBefore returns what leads up to the value without a break.
func (c candidate) urlBefore() string {
	return c.before[strings.LastIndexAny(c.before, " \t\r\n\"'")+1:]
}
