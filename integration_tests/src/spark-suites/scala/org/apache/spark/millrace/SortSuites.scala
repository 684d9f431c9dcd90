package org.apache.spark.millrace

import org.apache.spark.sql
import org.apache.spark.sql.execution

// Sorts, joins and windows, on Spark's own local[2], with sorted runs in their plans.

class SortSuite extends execution.SortSuite with OnMillrace
class RemoveRedundantSortsSuite extends execution.RemoveRedundantSortsSuiteAE with OnMillrace
class JoinSuite extends sql.JoinSuite with OnMillrace
class DataFrameJoinSuite extends sql.DataFrameJoinSuite with OnMillrace
class DataFrameWindowFunctionsSuite extends sql.DataFrameWindowFunctionsSuite with OnMillrace
class DataFrameWindowFramesSuite extends sql.DataFrameWindowFramesSuite with OnMillrace
class SQLWindowFunctionSuite extends execution.SQLWindowFunctionSuite with OnMillrace
