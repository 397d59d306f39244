package syntax

import "strings"

// isReserved reports whether word can neither start an expression nor be an alias without AS.
func isReserved(word string) bool {
	switch word {
	case "FROM", "WHERE", "HAVING", "UNION", "INTERSECT", "EXCEPT", "SELECT", "JOIN", "ON", "USING", "INTO",
		"AS", "WHEN", "THEN", "ELSE", "AND", "OR", "WITH", "CREATE":
		return true
	}
	return false
}

// startsStatement reports whether word begins a new statement in dialects where semicolons are optional.
func startsStatement(word string) bool {
	switch word {
	case "SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "CREATE", "ALTER", "DROP", "TRUNCATE", "DECLARE", "SET",
		"EXEC", "EXECUTE", "IF", "ELSE", "WHILE", "BEGIN", "END", "COMMIT", "ROLLBACK", "PRINT", "RETURN", "USE",
		"RAISERROR", "THROW", "OPEN", "CLOSE", "DEALLOCATE", "FETCH", "GRANT", "BULK", "BREAK", "CONTINUE",
		"GOTO", "WAITFOR", "DBCC":
		return true
	}
	return false
}

// isConstantKeyword reports whether word is a value rather than a column name.
func isConstantKeyword(word string) bool {
	switch word {
	case "NULL", "TRUE", "FALSE", "DEFAULT", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_DATETIME",
		"LOCALTIME", "LOCALTIMESTAMP", "CURRENT_USER", "SESSION_USER", "SYSTEM_USER", "CURRENT_ROLE", "CURRENT_SCHEMA",
		"CURRENT_CATALOG", "SYSDATE", "SYSTIMESTAMP", "GROUPING__ID":
		return true
	}
	return false
}

// isTimeUnit reports whether word is a time unit of INTERVAL or of BigQuery's date functions.
func isTimeUnit(word string) bool {
	return isOneOf(word, `YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND NANOSECOND
		YEARS QUARTERS MONTHS WEEKS DAYS HOURS MINUTES SECONDS MILLISECONDS MICROSECONDS NANOSECONDS
		ISOWEEK ISOYEAR DAYOFWEEK DAYOFYEAR DECADE CENTURY YEAR_MONTH DAY_HOUR DAY_MINUTE DAY_SECOND
		DAY_MICROSECOND HOUR_MINUTE HOUR_SECOND HOUR_MICROSECOND MINUTE_SECOND MINUTE_MICROSECOND SECOND_MICROSECOND`)
}

// isTimeUnitAbbreviation reports whether word is an abbreviated time unit of DATEADD and similar functions.
func isTimeUnitAbbreviation(word string) bool {
	return isOneOf(word, "Y YY YYYY YR Q QQ QTR M MM MON W WK WW D DD DY DW DOW DOY H HH HR MI MIN N S SS SEC MS MCS NS WEEKDAY ISO_WEEK EPOCH")
}

// isTypeName reports whether word is a type that can prefix a literal, as in DATE '2027-01-01', or take a size.
func isTypeName(word string) bool {
	return isOneOf(word, `DATE TIME TIMESTAMP TIMESTAMPTZ TIMETZ DATETIME TIMESTAMP_NTZ TIMESTAMP_LTZ TIMESTAMP_TZ
		JSON JSONB NUMERIC BIGNUMERIC DECIMAL BIGDECIMAL REAL DOUBLE FLOAT INT INTEGER BIGINT SMALLINT TINYINT BOOLEAN BOOL
		CHAR VARCHAR NVARCHAR VARBINARY TEXT STRING UUID BINARY BYTEA INET IPADDRESS POINT BOX MONEY NULLABLE LOWCARDINALITY ARRAY MAP`)
}

// keywordArgumentRule identifies the argument of a function that is a keyword but would parse as a column.
type keywordArgumentRule uint8

const (
	noKeywordArgument    keywordArgumentRule = iota
	unitFirstRule                            // DATEADD(day, 1, d)
	unitFirstOfThreeRule                     // DATEDIFF(day, a, b), but DATEDIFF(a, b)
	unitFirstOrLastRule                      // DATE_TRUNC(month, d) or DATE_TRUNC(d, MONTH)
	keywordFirstRule                         // EXTRACT(day FROM d)
	keywordSecondRule                        // LAST_DAY(d, MONTH)
	convertRule                              // CONVERT(int, x) or CONVERT(x, SIGNED)
)

func findKeywordArgumentRule(function string) keywordArgumentRule {
	switch function {
	case "DATEPART", "DATENAME", "DATE_PART", "DATETRUNC", "DATE_BUCKET", "DATEDIFF_BIG":
		return unitFirstRule
	case "DATEADD", "DATEDIFF", "DATE_ADD", "DATE_SUB", "DATESUB", "TIMEADD", "TIMEDIFF", "TIMESTAMPADD", "TIMESTAMPDIFF", "TIMESTAMP_ADD":
		return unitFirstOfThreeRule
	case "DATE_TRUNC", "DATETIME_TRUNC", "TIMESTAMP_TRUNC", "TIME_TRUNC", "DATE_DIFF", "DATETIME_DIFF", "TIMESTAMP_DIFF", "TIME_DIFF":
		return unitFirstOrLastRule
	case "EXTRACT", "GET_FORMAT", "IDENTITY":
		return keywordFirstRule
	case "LAST_DAY", "NORMALIZE", "NORMALIZE_AND_CASEFOLD":
		return keywordSecondRule
	case "CONVERT", "TRY_CONVERT":
		return convertRule
	}
	return noKeywordArgument
}

// isUtilityKeyword reports whether word starts a statement that moves no rows between tables.
func isUtilityKeyword(word string) bool {
	return isOneOf(word, `SHOW DESCRIBE DESC GRANT REVOKE DENY COMMIT ROLLBACK START ABORT SAVEPOINT RELEASE SAVE
		ANALYZE ANALYSE VACUUM OPTIMIZE REINDEX CLUSTER CHECKPOINT COMMENT LOCK UNLOCK RESET UNSET DISCARD LISTEN NOTIFY UNLISTEN
		DEALLOCATE CLOSE MOVE PRAGMA ATTACH DETACH INSTALL FORCE LOAD MSCK REFRESH UNCACHE CLEAR ADD LIST LS REMOVE RM PUT GET
		UNDROP KILL FLUSH SYSTEM CHECK REPAIR PRINT RAISE RAISERROR THROW SIGNAL RESIGNAL BREAK CONTINUE LEAVE ITERATE EXIT
		GOTO WAITFOR DBCC BACKUP RESTORE NULL INVALIDATE COMPUTE REASSIGN SECURITY HELP EXISTS CANCEL PURGE REORG FSCK ENABLE
		DISABLE GENERATE CONVERT DFS RELOAD XA IMPORT EXPORT SOURCE CHECKSUM RECONFIGURE`)
}

// isOneOf reports whether word is in list, whose entries are separated by white space.
func isOneOf(word, list string) bool {
	for word != "" {
		i := strings.Index(list, word)
		if i < 0 {
			return false
		}
		end := i + len(word)
		if (i == 0 || isSpace(list[i-1])) && (end == len(list) || isSpace(list[end])) {
			return true
		}
		for end < len(list) && !isSpace(list[end]) {
			end++
		}
		list = list[end:]
	}
	return false
}
